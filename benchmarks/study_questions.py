"""Rule-made items on each sample. Their worth has to be judged by reading them: `--details` prints them."""

from benchmarks.servers import installation
from tests.support.assistant import in_process
from tests.support.needs import shared_data

WANTED = 20
SAMPLES = {"anatomy": "study/anatomy/chapters", "lectures": "study/lectures"}


async def measure(bench):
    with installation() as steward:
        async with in_process("study", steward.settings) as study:
            for name, path in SAMPLES.items():
                await study.call("add_material", path=str(shared_data(path)), category=name)
                test = await study.invoke("utworz_test", context=f"@{name}", questionCount=WANTED)
                bench.share(f"Questions made from @{name}", len(test["questions"]), WANTED)
                for question in (each["data"] for each in test["questions"]):
                    options = ("*" * each["isCorrect"] + each["option"] for each in question["answers"])
                    bench.detail(question["question"], " | ".join(options))
                deck = await study.invoke("flashcards", context=f"@{name}", cardCount=WANTED)
                bench.share(f"Cards made from @{name}", len(deck["flashcards"]), WANTED)
                for card in deck["flashcards"]:
                    bench.detail(card["questionText"], "→", card["answerText"])
