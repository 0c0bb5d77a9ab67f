"""What a file's bytes and name come to."""

import io

import pytest
from PIL import Image

from elicit_app.storage import content, names
from tests.support.files import png

pytestmark = pytest.mark.runs_once


def of(data):
    return content.of(io.BytesIO(data))


def drawn(kind, **options):
    Image.new("RGB", (30, 20)).save(saved := io.BytesIO(), kind, **options)
    return saved.getvalue()


@pytest.mark.parametrize("kind", ["png", "jpeg", "gif", "webp", "avif", "bmp"])
def test_an_image_has_its_size(kind):
    found = of(drawn(kind))
    assert (found.media_type, found.width, found.height, found.preview) == (f"image/{kind}", 30, 20, None)


def test_a_photograph_has_the_size_that_it_is_drawn_at():
    turned = Image.Exif()
    turned[0x0112] = 6
    found = of(drawn("jpeg", exif=turned, icc_profile=bytes(2_000_000)))
    assert (found.media_type, found.width, found.height) == ("image/jpeg", 20, 30)


def test_a_file_whose_type_cannot_be_told_is_plain_data():
    photo = drawn("jpeg")
    assert of(photo[:20] + b"\xff\xe1\0\4ab" * 60 + photo[20:]).media_type == "application/octet-stream"


@pytest.mark.parametrize(
    "data", [drawn("tiff"), png()[:18], png()[:16] + (50_000).to_bytes(4) * 2 + png()[24:]], ids=len
)
def test_an_image_that_a_page_could_not_draw_has_no_size(data):
    assert of(data).width is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_has_a_preview(encoding):
    assert of("BMW,Zoë\r\n1,2\r\n".encode(encoding)).preview == "BMW,Zoë\r\n1,2\r\n"


def test_a_long_text_is_text_wherever_its_head_ends_and_its_preview_is_bounded():
    for shift in range(3):
        found = of(("x" * shift + "語" * 400_000).encode())
        assert (found.media_type, len(found.preview), found.preview[-1]) == ("text/plain", 2001, "…")
    assert of(b"line\n" * 41).preview == "line\n" * 40 + "…"


@pytest.mark.parametrize("data", [b"", b"a\0b", b"%PDF-1.4\n", "café".encode("cp1252")])
def test_nothing_else_has_a_preview(data):
    assert of(data).preview is None


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("photo\u202egpj.exe", "photogpj.exe"),
        ("a\r\nb\0.txt", "ab.txt"),
        ("cafe\u0301.txt", "caf\u00e9.txt"),
        ("می\u200cخواهم.txt", "می\u200cخواهم.txt"),
        ("語" * 300 + ".png", "語" * 82 + "….png"),
        ("half\ud83d.txt", "half.txt"),
        ("", "file"),
        (" .. ", "file"),
        ("folder/", "file"),
        (".env", ".env"),
    ],
)
def test_names(given, kept):
    assert names.clean(given) == kept
