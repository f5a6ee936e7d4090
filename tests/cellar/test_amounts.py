from decimal import Decimal

import pytest

from steward.cellar import amounts


@pytest.mark.parametrize(
    ("text", "amount", "currency"),
    [
        ("Fr. 45.–", 45, "CHF"),
        ("SFr. 1’250.50", "1250.5", "CHF"),
        ("1 250,50 €", "1250.5", "EUR"),
        ("$1,250.50", "1250.5", "USD"),
        ("BRL 56", 56, "BRL"),
        ("45,-", 45, None),
        ("8.9E-02", "0.089", None),
        (".5", "0.5", None),
        ("0,750", "0.75", None),
    ],
)
def test_prices_as_people_write_them(text, amount, currency):
    assert amounts.price(text) == (Decimal(amount), currency)


@pytest.mark.parametrize(
    "text", ["-5", "CHF -5", "(5)", "5-10", "1,2,3", "12 34", "5 eur chf", "1.250", "5%"]
)
def test_what_is_no_certain_price_is_refused(text):
    with pytest.raises(ValueError, match=r"is not|could be"):
        amounts.price(text)


@pytest.mark.parametrize(
    ("text", "ml"),
    [
        ("7.5 dl", 750),
        ("37.5cl", 375),
        ("1.500 ml", 1500),
        ("1,500 l", 1500),
        ("750", 750),
        ("150", 1500),
        ("Doppelmagnum", 3000),
        ("Magnum (1.5L)", 1500),
    ],
)
def test_sizes_as_people_write_them(text, ml):
    assert amounts.bottle_ml(text) == ml
