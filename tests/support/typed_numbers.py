"""Typed numbers that the server and the widget must read alike."""

MARKS = (".", ",", "")

# What is typed, and the number that it is in every locale.
CLEAR = [
    (" 12 ", 12),
    ("１２", 12),
    ("٤٢", 42),
    ("४२", 42),
    ("۴۲", 42),
    ("𝟡", 9),
    ("−3", -3),
    ("+3", 3),
    ("\u200e-5\u200f", -5),
    ("\u202a 42 \u202c", 42),
    ("2,5", 2.5),
    (".5", 0.5),
    ("0,125", 0.125),
    ("1234,567", 1234.567),
    ("1.1250", 1.125),
    ("1e3", 1000.0),
    ("1e-100", 1e-100),
    ("١٫٥٠٠", 1.5),
    ("١٬٥٠٠", 1500),
    ("١٬٢٣٤٫٥", 1234.5),
    ("1\u202f200", 1200),
    ("1’234.5", 1234.5),
    ("1 234,567", 1234.567),
    ("1,234.5", 1234.5),
    ("1.234,5", 1234.5),
    ("1,234,567", 1234567),
    ("1.234.567", 1234567),
    ("12,34,567", 1234567),
    ("1,23,45,678.9", 12345678.9),
]

# What is typed, the locale's mark, and the number or the refusal.
BY_LOCALE = [
    ("1.500", ".", 1.5),
    ("1,500", ",", 1.5),
    ("-1,125", ",", -1.125),
    ("1,234", ".", "“1,234” could mean 1234 or 1.234. Type the one that you mean."),
    ("1.500", ",", "“1.500” could mean 1500 or 1,500. Type the one that you mean."),
    ("١,٥٠٠", ".", "“1,500” could mean 1500 or 1.500. Type the one that you mean."),
    ("1.500", "", "“1.500” could mean 1500 or 1.500. Type 1500 or 1.5."),
    ("10,000", "", "“10,000” could mean 10000 or 10.000. Type 10000 or 10."),
    ("1,125", "", "“1,125” could mean 1125 or 1.125. Type 1125 or 1.1250."),
]

_NO_NUMBERS = ["NaN", "-abc", "0x10", "1_000", "1.2.3", "1,2,3", "12,34,56", "0.123.456", "1 2", "1٬5", "--1"]
_TOO_LONG = "This number has more digits than can be kept exactly. Round it to 15 digits."

# What is typed, and its refusal in every locale.
REFUSED = [
    *((typed, "Enter a number.") for typed in _NO_NUMBERS),
    ("1\u200f2", "Enter a number."),
    ("\u202e12\u202c", "Enter a number."),
    ("10²", "Enter a number in plain digits."),
    ("1½", "Enter a number in plain digits."),
    ("1e999", _TOO_LONG),
    ("1e-999", _TOO_LONG),
    ("0.12345678901234567890123", _TOO_LONG),
]

# The same for a field that takes only whole numbers.
WHOLE = [
    ("٤٢", 42),
    ("2.0", 2),
    ("1e3", 1000),
    ("1.234.567", 1234567),
    ("1.000", "“1.000” could mean 1000 or a fraction. Type only the digits."),
    ("1,000", "“1,000” could mean 1000 or a fraction. Type only the digits."),
    ("2.5", "Enter a whole number."),
    ("two", "Enter a whole number."),
]

CASES = [
    *((typed, mark, False, result) for typed, result in CLEAR + REFUSED for mark in MARKS),
    *((typed, mark, False, result) for typed, mark, result in BY_LOCALE),
    *((typed, mark, True, result) for typed, result in WHOLE for mark in MARKS),
]
