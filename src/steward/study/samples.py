"""The sample data of `steward demo`."""

from steward.core.calls.service import Invoke

HEART = """\
# The heart

## Valves

Four valves keep blood moving in one direction. Pressure alone opens and closes them.

The mitral valve is the valve that lies between the left atrium and the left ventricle.
The tricuspid valve is the valve that guards the way from the right atrium to the right ventricle.
The aortic valve is the valve that keeps ejected blood from falling back out of the body's main artery.
The pulmonary valve is the valve that opens toward the lungs with every beat.

## The cardiac cycle

Each beat has a phase of work and a phase of rest.
The phase in which the ventricles contract and eject blood is called systole.
The phase in which the ventricles relax and fill again is called diastole.
A whole cycle at rest lasts about 800 ms.

## Heart sounds

The first heart sound is caused by the mitral and tricuspid valves closing as the ventricles contract.
The second follows when the aortic and pulmonary valves shut.
A narrowed or leaking valve makes the flow turbulent, which is heard as a murmur.
"""

KIDNEY = """\
# The kidney

## Urine output

- Polyuria: passing more than three litres of urine in a day
- Oliguria: passing less than 400 mL of urine in a day
- Anuria: passing almost no urine at all in a day
- Nocturia: waking at night because of the need to pass urine

## Filtration

Blood is filtered in the glomeruli, and the tubules take back nearly all of the water and salt.
"""

ODDECH = """\
# Układ oddechowy

## Wymiana gazowa

Tlen przenika z pęcherzyków płucnych do krwi na drodze dyfuzji, a dwutlenek węgla wędruje w przeciwną stronę.
Surfaktant zmniejsza napięcie powierzchniowe, dzięki czemu pęcherzyki nie zapadają się podczas wydechu.

## Objętości płuc

Objętość oddechowa dorosłego człowieka wynosi około 500 ml.

## Zaburzenia oddychania

- Tachypnoe – przyspieszenie oddechu powyżej dwudziestu oddechów na minutę
- Bradypnoe – zwolnienie oddechu poniżej dwunastu oddechów na minutę
- Ortopnoe – duszność w pozycji leżącej, ustępująca po przyjęciu pozycji siedzącej
- Apnoe – całkowite ustanie przepływu powietrza przez drogi oddechowe
"""

PLAN = "**Exam on Friday.** Valves and heart sounds first, then the breathing terms."


async def fill(call: Invoke) -> None:
    await call("add_material", title="heart", text=HEART, category="anatomy")
    await call("add_material", title="kidney", text=KIDNEY, category="anatomy")
    await call("add_material", title="Układ oddechowy", text=ODDECH, category="fizjologia")
    await call("flashcards", context="@kidney")
    await call("podsumuj", context="@heart")
    await call("ask", input="@heart.md what causes the first heart sound?", cell_id="sounds")
    await call("ask", input="@Układ oddechowy.md co robi surfaktant?", cell_id="surfaktant")
    await call("ask", input="@fizjologia /fiszka + /quiz", cell_id="fiszki")
    await call("save_cell", type="note", content=PLAN)

    test = await call("utworz_test", context="@heart")
    right = [
        next(answer["option"] for answer in question["data"]["answers"] if answer["isCorrect"])
        for question in test["questions"]
    ]
    await call("score_test", id=test["id"], answers=["", *right[1:]])
