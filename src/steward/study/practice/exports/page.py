"""A test as one HTML file, which needs no server and no network."""

from jinja2 import Environment, PackageLoader

from steward.core.i18n.messages import _
from steward.core.i18n.translation import Reader, speaking
from steward.study.practice.exports.entries import Pictures, entries_of, inline
from steward.study.results import AUTHORS, Generated


def html(generated: Generated, reader: Reader, pictures: Pictures) -> bytes:
    templates = speaking(Environment(loader=PackageLoader(__package__), autoescape=True), reader.language)
    author = AUTHORS.get(generated.generated_by) or _("Written by {model}", model=generated.generated_by)
    page = templates.get_template("test.html").render(
        test=generated,
        entries=entries_of(generated, reader),
        pictures={each: inline(content) for each, content in pictures.items()},
        language=reader.language,
        author=reader.say(author),
    )
    return page.encode()
