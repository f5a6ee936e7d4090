import io
import zipfile
from contextlib import contextmanager
from datetime import timedelta

import zstandard

from steward.core import clock
from steward.core.errors import StewardError
from tests.faults.limits.trials import A_BYTE, change_settings, file, megabytes, trial
from tests.study.samples import HEART, pdf
from tests.support.model import scripted_model


async def on_the_heart(call, operation, **arguments):
    await call("study", "add_material", title="heart", text=HEART)
    return await call("study", operation, **arguments)


@contextmanager
def with_a_model(call, reply="The valves steer the blood. [1]"):
    with scripted_model(call.runtime.settings, reply) as model:
        call.runtime.settings = model.settings
        change_settings(call, model_context_tokens=128_000, model_timeout_seconds=150)
        yield model


@trial("A material", step=A_BYTE, within="full")
async def large_material(call, size):
    call.user = call.stranger
    await call("study", "add_material", title="large", text=(HEART * 20_000)[: megabytes(size)])


async def add_folder(call, sizes):
    folder = call.runtime.settings.home / "notes"
    folder.mkdir()
    for number, size in enumerate(sizes):
        with (folder / f"{number}.txt").open("wb") as each:
            each.truncate(size)
    await call.on_this_machine("study", "add_material", path=str(folder))


@trial("A folder's files", within="full")
async def full_folder(call, files):
    await add_folder(call, [0] * files)


@trial("A folder's size", step=A_BYTE, within="never")
async def large_folder(call, size):
    await add_folder(call, [megabytes(size) // 10] * 10 + [megabytes(size) % 10])


@trial("A material's pages", within="full")
async def many_pages(call, pages):
    await call("study", "add_material", title="a", text="\f".join(["Bile."] * pages))


@trial("A material's passages and rows of tables", within="full")
async def many_passages(call, passages):
    await call("study", "add_material", title="a", text="# Liver\nBile.\n" * passages)


@trial("A text file's lines", within="full")
async def many_lines(call, lines):
    await call("study", "add_material", title="a", text="\n".join(["bile"] * lines))


@trial("A line of a text file")
async def long_line_of_a_file(call, characters):
    line = "b" * characters
    await call("study", "add_material", title="a", text=line)
    return line in (await call("study", "read_material", filename="a"))["text"]


@trial("Time to parse one material", within="never")
async def slow_pdf(call, seconds):
    change_settings(call, pdf_seconds=0.001)
    await call("study", "add_material", files=[file(pdf([["The spleen filters blood."]]), "a.pdf")])


@trial("Memory to parse one material, on Linux", within="never")
async def large_pdf(call, size):
    change_settings(call, pdf_memory_mb=1)
    await call(
        "study", "add_material", files=[file(pdf([["The spleen filters blood."] * 40] * 500), "a.pdf")]
    )


@trial("Questions and cards in an imported file", within="full")
async def full_bank(call, count):
    rows = "".join(f"Term {number}\tMeaning\n" for number in range(count))
    await call("study", "import_questions", file=file(rows.encode(), "cards.txt"))


@trial("A member of an Anki package, unpacked", step=A_BYTE, within="never")
async def large_package(call, size):
    with zipfile.ZipFile(package := io.BytesIO(), "w") as archive:
        archive.writestr("collection.anki21b", zstandard.compress(bytes(megabytes(size))))
    await call("study", "import_questions", file=file(package.getvalue(), "deck.apkg"))


async def is_taken(call, gift):
    content = f"{gift}\n\nSound? {{T}}".encode()
    return not (await call("study", "import_questions", file=file(content, "bank.gift")))["skipped"]


@trial("An imported question, option or answer")
async def long_question(call, characters):
    return await is_taken(call, "x" * characters + "{T}")


@trial("An imported question's options")
async def options(call, count):
    return await is_taken(call, "Which? {=key " + " ".join(f"~{number}" for number in range(count - 1)) + "}")


@trial("Questions in a drawn test")
async def drawn(call, count):
    await is_taken(call, "")
    await call("study", "draw_test", count=count)


@trial("Days to an exam")
async def far_exam(call, days):
    await on_the_heart(call, "plan_exam", date=str(clock.now().date() + timedelta(days)), time_zone="UTC")


@trial("A line")
async def long_line(call, characters):
    await on_the_heart(call, "ask", input=("valves?" * 1000)[:characters])


@trial("Mentions in a line")
async def mentions(call, count):
    await on_the_heart(call, "ask", input="@heart " * count)


@trial("`context`", within="full")
async def long_context(call, characters):
    await call("study", "podsumuj", context=(HEART * 500)[:characters])


@trial("Items from one command")
async def items(call, count):
    await on_the_heart(call, "ask", input=f"@heart /utworz {count}")


@trial("Cells", within="full")
async def cells(call, count):
    for _ in range(count):
        await call("study", "save_cell")


@trial("Material in one request to a model", within="never")
async def long_excerpt(call, size):
    with with_a_model(call) as model:
        await call("study", "podsumuj", context=(HEART * 500)[:size])
        sent = [
            max(len(each["content"]) for each in request.json()["messages"]) for request in model.requests
        ]
    return max(sent) >= size


@trial("A command without `confirm`", within="never")
async def costly_command(call, tokens):
    with with_a_model(call):
        await call("study", "podsumuj", context=(HEART * 500)[: 3 * tokens])


async def use_the_model(call, times, operation, **arguments):
    call.user = call.stranger
    await call("study", "add_material", title="heart", text=HEART)
    # A request counts even if the model refuses it.
    with with_a_model(call, 400):
        for _ in range(times):
            try:
                await call("study", operation, **arguments)
            except StewardError as error:
                if error.code == "RATE_LIMIT_EXCEEDED":
                    raise


@trial("Tests by the server's model (`study.utworz`)", within="full")
async def tests(call, count):
    await use_the_model(call, count, "utworz_test", context="@heart")


@trial("Its other commands (`study.commands`)", within="full")
async def commands(call, count):
    await use_the_model(call, count, "tlumacz", context="@heart")


@trial("Its answers (`study.questions`)", within="full")
async def answers(call, count):
    await use_the_model(call, count, "ask", input="Where does the mitral valve lie?")


async def add_word_file(call, body):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", body)
    await call("study", "add_material", files=[file(packed.getvalue(), "long.docx")])


@trial("A Word or PowerPoint file's paragraphs", within="never")
async def many_paragraphs(call, count):
    await add_word_file(call, "<w:p/>" * count)


@trial("Its text and formatting, unpacked", step=A_BYTE, within="never")
async def much_formatting(call, size):
    await add_word_file(call, " " * megabytes(size))
