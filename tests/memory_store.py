"""The least that a caller's own store has to do."""

import threading


class MemoryStore:
    def __init__(self):
        self.records, self._lock = {}, threading.Lock()

    def get(self, kind, name):
        return self.records.get((kind, name))

    def put(self, kind, name, data, replace):
        with self._lock:
            if (kind, name) in self.records and not replace:
                return False
            self.records[kind, name] = data
            return True

    def delete(self, kind, name):
        return self.records.pop((kind, name), None) is not None

    def versions(self, kind, limit):
        own = sorted(
            (name, hash(data)) for (k, name), data in list(self.records.items()) if k == kind
        )
        return dict(own[:limit])

    def with_only(self, names):
        other = MemoryStore()
        other.records = {key: data for key, data in self.records.items() if key[1] in names}
        return other
