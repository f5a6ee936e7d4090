"""The one document that a host loads for an app. It holds its styles and scripts, and asks for the rest."""

from importlib import resources

from jinja2 import Environment

from steward import __version__
from steward.core.calls.files import MEGABYTE
from steward.core.i18n.messages import _
from steward.core.i18n.translation import LANGUAGES, Reader
from steward.serving import pages
from steward.serving.pages.templating import accents
from steward.serving.views.browser import MAX_FILES_MB, too_large
from steward.serving.views.declaration import Views

_WORDS = {
    "back": _("Go back"),
    "cancel": _("Cancel"),
    "exitFullScreen": _("Leave full screen"),
    "fullScreen": _("Full screen"),
    "loading": _("Loading…"),
    "notAsked": _("This assistant takes no questions from here. Ask it yourself:"),
    "notOpened": _("This assistant opens no links. The address is:"),
    "offline": _("Steward did not answer, or the assistant did not allow it. What you typed is still here."),
    "readOnly": _("This connection may only read."),
    "reload": _("Reload"),
    "tooLarge": too_large(MAX_FILES_MB),
}


def shell(views: Views, read_tool: str, post_tool: str) -> str:
    shared, own = resources.files(pages) / "static", resources.files(__package__) / "static"
    apps = resources.files(views.section.package) / "static"
    styles = [
        shared / "steward.css",
        *(each for each in apps.iterdir() if each.name.endswith(".css")),
        own / "shell.css",
    ]
    template = Environment(autoescape=True).from_string((own / "shell.html").read_text("utf-8"))
    return template.render(
        app=views.section.app,
        styles=[*(each.read_text("utf-8") for each in styles), accents()],
        # These three are one module, since an import would need an address.
        script="\n".join(
            each.read_text("utf-8") for each in (shared / "dom.js", own / "host.js", own / "shell.js")
        ),
        app_scripts=[(apps / name).read_text("utf-8") for name in views.scripts],
        words={
            language: {name: Reader("page", language).say(text) for name, text in _WORDS.items()}
            for language in (LANGUAGES if views.section.translated else ["en"])
        },
        setup={
            "read": read_tool,
            "post": post_tool,
            "version": __version__,
            "fileBytes": MAX_FILES_MB * MEGABYTE,
        },
    )
