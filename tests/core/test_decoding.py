import pytest

from steward.core.decoding import decode
from steward.core.errors import StewardError

DOSE = "Docetaxel 75 mg/m² every three weeks. It costs £9 a dose.\n"
SHEET = "Nazwa;Producent;Rocznik\nRiesling;Winnica Płochockich;2020\n"


@pytest.mark.parametrize(
    ("text", "encoding", "assumed"),
    [
        (DOSE, "cp1252", "Windows-1252"),
        (SHEET, "cp1250", "Windows-1250"),
        ("Name,Vintage\nChâteau Léoville,2019\nCôte-Rôtie,2018\n", "mac-roman", "Mac Roman"),
        ("Only plain letters.", "cp1250", None),
        ("BMI over 30 kg/m² is obesity, and it costs £9 to be told so.", "cp1252", "Windows-1252"),
        ("BMI to wskaźnik masy ciała.", "utf-8", None),
        ("plain line\n" * 100_000 + DOSE, "utf-8", None),
        *(
            (SHEET, each, None)
            for each in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
        ),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_file_reads_as_it_was_written_and_a_guess_is_owned_up_to(text, encoding, assumed):
    decoded = decode(text.encode(encoding))
    assert (decoded.text, decoded.assumed) == (text, assumed)
    assert (assumed in decoded.remark) if assumed else decoded.remark is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_an_encoding_named_for_a_folder_spares_its_unicode_files(encoding):
    assert decode(SHEET.encode(encoding), "windows-1250").text == SHEET


def test_a_named_encoding_is_no_guess():
    decoded = decode("Сердце".encode("cp1251"), "Windows-1251")
    assert (decoded.text, decoded.assumed) == ("Сердце", None)


@pytest.mark.parametrize(
    ("encoding", "cause"),
    [
        ("utf-8", "Line 2 of"),
        *((name, "is no encoding") for name in ("klingon", "zip", "rot13", "idna", "unicode_escape", "a\0")),
    ],
)
def test_a_wrong_encoding_is_refused(encoding, cause):
    with pytest.raises(StewardError, match=cause) as refusal:
        decode(SHEET.encode("cp1250"), encoding)
    assert refusal.value.field == "encoding"
