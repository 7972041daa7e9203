"""A real ONNX speaker model of one operator, written by hand in the protobuf wire format."""


def _field(number, value):
    """Every length and number here is below 128, so each takes one byte."""
    if isinstance(value, int):
        return bytes([number << 3, value])
    return bytes([number << 3 | 2, len(value)]) + value


def write_onnx(path, keep_frame_axis=False):
    """The embedding is each filter bank's maximum over the frames."""
    axes = _field(1, b"axes") + _field(8, 1) + b"\xa0\x01\x07"
    keep = _field(1, b"keepdims") + _field(3, int(keep_frame_axis)) + b"\xa0\x01\x02"
    node = _field(1, b"feats") + _field(2, b"embs") + _field(4, b"ReduceMax")
    floats = _field(2, _field(1, _field(1, 1)))
    graph = _field(1, node + _field(5, axes) + _field(5, keep)) + _field(2, b"g")
    graph += _field(11, _field(1, b"feats") + floats) + _field(12, _field(1, b"embs") + floats)
    path.write_bytes(_field(1, 7) + _field(7, graph) + _field(8, _field(2, 13)))
    return path
