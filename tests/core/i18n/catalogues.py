"""The messages in the source, and the catalogues that translate them. Run it to bring those into line."""

from babel.messages import Catalog, pofile
from babel.messages.extract import extract_from_dir

from steward.core.i18n.translation import LANGUAGES
from steward.core.manifest import app_names
from tests.support.needs import ROOT

SOURCE = ROOT / "src" / "steward"
FOLDERS = [SOURCE, *(SOURCE / name for name in app_names())]
TRANSLATED = [language for language in LANGUAGES if language != "en"]


def in_source(folder, language):
    """Steward's own catalogue has all that belongs to no app."""
    methods = [(f"{name}/**", "ignore") for name in app_names() if folder == SOURCE]
    methods += [("**.py", "python"), ("**.html", "jinja2.ext:babel_extract")]
    options = {"**.html": {"trimmed": "true", "silent": "false"}}
    catalogue = Catalog(language, project="Steward", fuzzy=False)
    for *_, message, _comments, context in extract_from_dir(folder, methods, options):
        # Jinja lists a call's other arguments too, as None.
        forms = tuple(filter(None, message)) if isinstance(message, tuple) else (message,)
        catalogue.add(forms if len(forms) > 1 else forms[0], context=context)
    return catalogue


def file_of(folder, language):
    return folder / "locale" / f"{language}.po"


def stored(folder, language):
    with file_of(folder, language).open("rb") as file:
        return pofile.read_po(file, abort_invalid=True)


def update(folder, language):
    catalogue, file = in_source(folder, language), file_of(folder, language)
    for known in stored(folder, language) if file.exists() else ():
        if known.id and (message := catalogue.get(known.id, known.context)) and message.id == known.id:
            message.string = known.string
    file.parent.mkdir(exist_ok=True)
    with file.open("wb") as out:
        out.write(f'msgid ""\nmsgstr ""\n"Language: {language}\\n"\n'.encode())
        out.write(f'"Plural-Forms: {catalogue.plural_forms}\\n"\n'.encode())
        out.write(b'"Content-Type: text/plain; charset=utf-8\\n"\n\n')
        pofile.write_po(out, catalogue, width=110, omit_header=True, sort_output=True)
    return [
        message.id for message in stored(folder, language) if message.id and not all(forms(message.string))
    ]


def forms(text):
    return [text] if isinstance(text, str) else list(text)


if __name__ == "__main__":
    for folder in FOLDERS:
        for language in TRANSLATED:
            if missing := update(folder, language):
                print(f"{file_of(folder, language).relative_to(ROOT)} lacks {len(missing)} translations.")
