import numpy as np

from promptsv.text.digits import Digit, digit_states, other_digits


def test_a_digit_has_each_state_of_its_phones_in_order(hmm_runs):
    run = hmm_runs["sentences"]
    hmm, digits = run.hmm, digit_states(run.hmm, run.lexicon)
    assert digits
    for digit in digits:
        ids = [np.flatnonzero(hmm.pdf_of == pdf)[-1] for pdf in digit.pdfs]
        assert hmm.phone_of[ids].tolist() == np.repeat(hmm.phones.numbers(digit.phones), 3).tolist()
        assert hmm.state_of[ids].tolist() == [0, 1, 2] * len(digit.phones)


def test_digits_are_rivals_of_other_digits_and_only_in_a_prompt_of_digits():
    two, eight, hello = [("T", "UW")], [("EY", "T")], [("HH", "AH", "L", "OW")]
    digits = [Digit(["T", "UW"], [3, 4]), Digit(["EY", "T"], [5, 6])]
    found = other_digits(digits, [two, eight, two])
    assert [places.tolist() for _, places in found] == [[False, True, False], [True, False, True]]
    assert other_digits(digits, [two, hello]) == []
