import html
import json
import re

import anyio
import pytest
from playwright.async_api import expect

from steward.core.tasks import task_group
from steward.ping.prompts import prompt_for
from tests.ping.people import asked, once, outcome
from tests.ping.push import Browser
from tests.support.browser import MARKUP, WIDTHS, browsing, check, signed_in
from tests.support.filler import photo
from tests.support.loopback import Reply, serving
from tests.support.web import web_server

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("width", WIDTHS)
async def test_a_real_ping_appears_by_itself_and_is_answered_from_the_page(site, width):
    async def ask():
        state = await agent.call("ping", message=MARKUP, title=MARKUP, options=[MARKUP, "No"], project=MARKUP)
        states.append(await outcome(agent, state["notification_id"]))

    states = []
    async with browsing(site, width) as tab, site.mcp("ping") as agent:
        await tab.goto("/ping")
        await expect(tab.get_by_text("No question is waiting")).to_be_visible()
        async with task_group() as tasks:
            tasks.start_soon(ask)
            await tab.get_by_label("A comment").fill(MARKUP)
            await check(tab)
            await tab.get_by_role("button", name=MARKUP).click()
        await expect(tab.get_by_text("Answered “")).to_be_visible()
        await tab.get_by_role("link", name="History").click()
        await expect(tab.get_by_text(f"{MARKUP}: {MARKUP}")).to_be_visible()
        await check(tab)
    assert [(state["response"], state["comment"], state["answered_via"]) for state in states] == [
        (MARKUP, MARKUP, "page")
    ]


async def test_the_inbox_survives_a_dropped_connection_and_keeps_what_is_typed(site, agent):
    first = await asked(agent, "First?", options=["Wipe it"])
    async with browsing(site) as tab:
        await tab.goto("/ping")
        await tab.get_by_label("A comment").fill("Not yet")
        await tab.route("**/ping/questions", lambda route: route.abort())
        second = await asked(agent, "Second?")
        await expect(tab.get_by_text("The connection is lost")).to_be_visible()
        await tab.unroute("**/ping/questions")
        await expect(tab.get_by_text("Second?")).to_be_visible()
        await expect(tab.get_by_text("The connection is lost")).to_be_hidden()
        await agent.call("cancel_ping", notification_id=second)
        await expect(tab.get_by_text("Withdrawn: “Second?”")).to_be_visible()
        await tab.get_by_label("A comment").press("Enter")
        assert (await outcome(agent, first))["response"] == "Not yet"
        tab.errors[:] = [error for error in tab.errors if "ERR_FAILED" not in error]


async def test_the_queue_and_the_phones_qr_code(site, agent, ntfy):
    async with browsing(site) as tab:
        await tab.goto("/ping/queue")
        for label in ("Answer", "Only if it mentions", "Only for the project"):
            await tab.get_by_label(label, exact=True).fill(MARKUP)
        await tab.get_by_role("button", name="Queue it").click()
        await expect(tab.get_by_text(f"mentions “{MARKUP}”")).to_be_visible()
        await check(tab)
        assert (await agent.call("ping", message=MARKUP, project=MARKUP))["response"] == MARKUP

        await tab.get_by_role("link", name="Devices").click()
        await tab.get_by_label("Quiet hours").fill(MARKUP)
        await tab.get_by_role("button", name="Save quiet hours").click()
        await expect(tab.get_by_role("alert")).to_contain_text("22:00-07:00")
        await expect(tab.get_by_label("Quiet hours")).to_have_value(MARKUP)
        await tab.get_by_text("Use your own server").click()
        await tab.get_by_label("Server", exact=True).fill(ntfy.url)
        await tab.get_by_role("button", name="Show the QR code").click()
        await expect(tab.get_by_role("img", name="QR code")).to_be_visible()
        await check(tab)
        await tab.get_by_role("button", name="Send a test").click()
        await expect(tab.get_by_text("The test was sent")).to_be_visible()


SUBSCRIBE_WITH = """subscription => {
    PushManager.prototype.getSubscription = async () => null;
    PushManager.prototype.subscribe = async () => ({toJSON: () => subscription});
}"""
# Chromium may drop a notification that is listed while it is still being shown, so we wait for that.
NOTE_WHEN_SHOWN = """() => {
    const show = registration.showNotification.bind(registration);
    self.shown = new Promise(resolve => {
        registration.showNotification = (...given) => show(...given).then(resolve);
    });
}"""
TAP = """async title => {
    await self.shown;
    const [notification] = await registration.getNotifications();
    const {action} = notification.actions.find(each => each.title === title);
    // Only the browser's own events may call waitUntil.
    const click = new NotificationEvent("notificationclick", {notification, action});
    dispatchEvent(Object.assign(click, {waitUntil() {}}));
    return notification.body;
}"""


async def test_a_delivered_push_is_shown_and_its_button_answers(settings):
    """Chromium has no push service here, so the test's own takes the push, decrypts it and hands it in."""
    served = settings.model_copy(
        update={"public_url": "https://steward.example", "allow_private_addresses": True}
    )
    service, registered = Browser(), anyio.Event()
    service.server_key = (await once(served, "push_key"))["public_key"]
    with serving(service) as endpoint, web_server(None, served) as site:
        async with browsing(site, permissions=["notifications"]) as tab, site.mcp("ping") as agent:
            devtools, ids = await tab.context.new_cdp_session(tab), []

            def note_registration(event):
                ids.extend(each["registrationId"] for each in event["registrations"])
                if ids:
                    registered.set()

            devtools.on("ServiceWorker.workerRegistrationUpdated", note_registration)
            await devtools.send("ServiceWorker.enable")
            await tab.goto("/ping/devices")
            await tab.evaluate(SUBSCRIBE_WITH, {"endpoint": endpoint, "keys": service.keys})
            async with tab.context.expect_event("serviceworker") as worker:
                await tab.get_by_role("button", name="Notify this browser").click()
            await expect(tab.get_by_role("button", name="Remove")).to_be_visible()
            await registered.wait()

            ping_id = await asked(agent, "Deploy?", options=["Yes", "No"])
            push = {"origin": site.url, "registrationId": ids[0], "data": json.dumps(service.pushes[0])}
            await (await worker.value).evaluate(NOTE_WHEN_SHOWN)
            await devtools.send("ServiceWorker.deliverPushMessage", push)
            assert await (await worker.value).evaluate(TAP, "No") == "Deploy?"
            state = await outcome(agent, ping_id)
    assert (state["response"], state["answered_via"]) == ("No", "webpush")


async def test_a_test_is_green_only_if_every_device_buzzes(site, agent):
    status = [200]
    with serving(lambda request: Reply({}, status[0])) as server:
        await agent.invoke("set_up_phone", server=server)
        async with browsing(site) as tab:

            async def test_says(tone, words):
                await tab.get_by_role("button", name="Send a test").click()
                await expect(tab.locator(f".notice.{tone}")).to_contain_text(words)
                await expect(tab.locator(".notice")).to_have_count(1)
                await expect(tab.locator(".notice")).not_to_contain_text("steward ping")

            await tab.goto("/ping/devices")
            for status[0], words in ((503, "busy or down"), (403, "Give a login")):
                await test_says("bad", words)
            assert (await agent.invoke("inbox", catch_up=False))["pings"] == []
            status[0] = 200
            await test_says("good", "The test was sent")
            await agent.invoke("snooze", minutes=5)
            await test_says("warn", "Quiet until")
            assert (await agent.invoke("inbox", catch_up=False))["pings"] == []


async def test_signed_out_the_inbox_offers_to_sign_in_and_keeps_the_drafts(site, agent):
    async def sign_out():
        await tab.context.clear_cookies()
        await asked(agent, "Anyone there?", options=["Yes"])
        await expect(tab.get_by_text("You are signed out")).to_be_visible()
        await expect(tab.get_by_text("The connection is lost")).to_be_hidden()

    async def sign_in(on):
        await on.get_by_label("Token or link").fill(site.token)
        await on.get_by_role("button", name="Use it").click()
        await expect(on.get_by_label("Token or link")).to_be_hidden()

    stays, closes = await asked(agent, "Stays?"), await asked(agent, "Closes?")
    async with browsing(site) as tab:
        await tab.goto("/ping")
        draft = tab.locator(f"[id='{stays}']").get_by_label("Your answer")
        await draft.fill("Half a thought")
        await tab.locator(f"[id='{closes}']").get_by_label("Your answer").fill("Too late")
        await sign_out()
        await agent.call("cancel_ping", notification_id=closes)
        await tab.get_by_role("link", name="Sign in").click()
        await sign_in(tab)
        await expect(draft).to_have_value("Half a thought")
        await expect(tab.get_by_label("What you typed")).to_have_value("Too late")

        await sign_out()
        await (other := await tab.context.new_page()).goto("/sign-in")
        await sign_in(other)
        await expect(tab.get_by_text("Anyone there?")).to_have_count(2)
        await expect(tab.get_by_text("You are signed out")).to_be_hidden()
        await draft.press("Enter")
        assert (await outcome(agent, stays))["response"] == "Half a thought"
        tab.errors[:] = [error for error in tab.errors if "status of 40" not in error]


async def test_typed_words_outlast_their_question_unless_they_were_sent(site, agent):
    first = await asked(agent, "First?")
    async with browsing(site) as tab:
        await tab.goto("/ping")
        await tab.get_by_label("Your answer").fill(MARKUP)
        await agent.invoke("answer", notification_id=first, response="From the phone")
        await expect(
            tab.get_by_text("What you typed was not sent. Answered “First?” elsewhere")
        ).to_be_visible()
        await expect(tab.get_by_label("Your answer")).to_be_focused()
        await check(tab)
        await tab.reload()
        await asked(agent, "Second?")
        await tab.get_by_role("button", name="Send").click()
        await expect(tab.get_by_role("alert")).to_contain_text("Type an answer first.")
        await tab.get_by_label("Your answer").fill("Sent")
        await tab.get_by_role("button", name="Send").click()
        await expect(tab.get_by_text("Answered “Second?”: Sent")).to_be_visible()
        await expect(tab.get_by_label("What you typed")).to_have_value(MARKUP)
        await tab.get_by_role("button", name="Discard").click()
        await tab.reload()
        await expect(tab.locator("article")).to_have_count(0)


async def test_a_form_that_is_sent_offline_keeps_its_text(site):
    async with browsing(site) as tab:
        for path, label, text, button in [
            ("/ping/queue", "Answer", "approved", "Queue it"),
            ("/ping/devices", "Quiet hours", "22:00-07:00", "Save quiet hours"),
        ]:
            await tab.goto(path)
            await tab.get_by_label(label, exact=True).fill(text)
            await tab.context.set_offline(True)
            await tab.get_by_role("button", name=button).click()
            await expect(tab.get_by_role("alert")).to_contain_text("cannot be reached")
            await tab.context.set_offline(False)
            await tab.reload()
            await expect(tab.get_by_label(label, exact=True)).to_have_value(text)
            await tab.get_by_role("button", name=button).click()
            await expect(tab.locator(".notice.good")).to_be_visible()
        tab.errors[:] = [error for error in tab.errors if "DISCONNECTED" not in error]


async def test_a_refusal_names_no_command_argument_or_id(site, agent):
    closed = await asked(agent)
    await agent.invoke("answer", notification_id=closed, response="No", via="terminal")
    for _ in range(100):
        await agent.invoke("queue_add", text="yes")
    forms = [
        ("/ping/questions/zzzz/answer", {}, "Type an answer first."),
        ("/ping/questions/zzzz/dismiss", {}, "That question is gone."),
        (f"/ping/questions/{closed}/answer", {"words": "Yes"}, "This question was already answered"),
        ("/ping/queue", {"text": "yes"}, "Remove one first."),
        ("/ping/queue/zzzz/remove", {}, "That answer was used"),
        ("/ping/devices/zzzz/remove", {}, "already gone"),
        ("/ping/devices", {"server": "http://me@127.0.0.1"}, "Server: The address holds a login"),
        ("/ping/devices/quiet", {"hours": "1-2", "time_zone": "Mars"}, "Time zone: There is no"),
        ("/ping/devices/test", {}, "The test reached no device. Add one first."),
        ("/ping/presence", {"away": "true"}, "Nothing will buzz"),
    ]
    with signed_in(site) as http:
        for path, fields, said in forms:
            page = http.send_form(path, **fields).text
            notice = html.unescape(
                re.search('class="notice (?:bad|warn)[^>]*>(?:\\s*<span>)?([^<]*)', page)[1]
            )
            assert said in notice
            assert not re.search(f"_|--|steward ping|zzzz|{closed[:4]}", notice), notice


async def test_the_card_speaks_polish(site, agent):
    with signed_in(site) as http:
        for more, said in [
            (0, "Dodaj telefon"),
            (1, "Czeka 1 pytanie"),
            (1, "Czekają 2 pytania"),
            (3, "Czeka 5 pytań"),
        ]:
            for _ in range(more):
                await asked(agent)
            assert said in http.get("/", headers={"Accept-Language": "pl"}).text


async def test_a_closed_card_keeps_its_place_and_the_others_keep_their_drafts(site, agent):
    ids = [
        await asked(agent, message, options=["Yes"]) for message in ("Lint?", "Format?", "Drop prod table?")
    ]
    async with browsing(site) as tab:
        await tab.goto("/ping")
        lint, form, drop = (tab.locator(f"[id='{ping_id}']") for ping_id in ids)
        await drop.get_by_label("A comment").fill("Never on a Friday")
        place = await drop.evaluate("card => card.offsetTop")
        await agent.call("cancel_ping", notification_id=ids[0])
        await expect(lint).to_contain_text("Withdrawn: “Lint?”")
        await expect(lint.get_by_role("button", name="Yes")).to_be_disabled()
        await form.get_by_role("button", name="Yes").dblclick()
        await expect(form.get_by_role("status")).to_have_text("Answered “Format?”: Yes")
        assert await drop.evaluate("card => card.offsetTop") == place
        await drop.get_by_role("button", name="Dismiss").click()
        assert (await outcome(agent, ids[2]))["comment"] == "Never on a Friday"
    with signed_in(site) as http:
        assert (
            "Answered “Format?”: Yes" in http.send_form(f"/ping/questions/{ids[1]}/answer", option="Yes").text
        )


async def test_plans_diffs_choices_files_and_notices(site, agent):
    await agent.invoke("away")
    edit = {"file_path": "cart.py", "old_string": "a = 1", "new_string": MARKUP}
    for tool, given in (("ExitPlanMode", {"plan": "1. Add a `coupons` table"}), ("Edit", edit)):
        await agent.invoke("ping_if_away", **prompt_for({"tool_name": tool, "tool_input": given}))
    picture = {"name": "shot.png", "content": photo()}
    choice = {"options": ["Lint", "Types", "Tests"], "descriptions": [MARKUP], "multi_select": True}
    state = await agent.invoke("ping", message="Checks?", **choice, files=[picture], wait=False)
    async with browsing(site) as tab:
        await tab.goto("/ping")
        await expect(tab.locator(".prose li code")).to_have_text("coupons")
        await expect(tab.locator("ins")).to_have_text(f"+{MARKUP}")
        await expect(tab.get_by_role("img", name="shot.png")).to_have_js_property("naturalWidth", 24)
        await agent.call("ping", message="All built.", title="Done", notify_only=True, project="blog")
        await expect(tab.get_by_text("All built.")).to_be_visible()
        await check(tab)
        for name in ("Lint", "Tests"):
            await tab.get_by_role("checkbox", name=name).check()
        await tab.get_by_role("button", name="Send", exact=True).last.click()
        assert (await outcome(agent, state["notification_id"]))["response"] == "Lint, Tests"
        await tab.get_by_role("button", name="Clear").click()
        await expect(tab.get_by_text("Cleared: ")).to_be_visible()
        await expect(tab.locator("#notices > *")).to_have_count(0)
        await tab.goto("/ping/history?search=blog")
        await expect(tab.get_by_role("heading", level=2)).to_have_text(["Done"])


async def test_the_agents_page_sends_a_message_and_follows_it(site, agent):
    session = {"asker": "a", "agent": "claude-7f2k", "project": MARKUP}
    async with browsing(site) as tab:
        await tab.goto("/ping/agents")
        await agent.invoke("check_in", **session, state="working")
        await tab.get_by_label("A message to claude-7f2k").fill(MARKUP)
        await tab.get_by_role("button", name="Send").click()
        await expect(tab.locator("li .badge")).to_have_text("waiting")
        await check(tab)
        assert (await agent.invoke("check_in", **session, take_messages=True))["messages"] == [MARKUP]
        await expect(tab.locator("li .badge")).to_have_text("delivered")


async def test_a_test_says_when_it_has_been_tapped(site, phone):
    async with browsing(site) as tab:
        await tab.goto("/ping/devices")
        await tab.get_by_role("button", name="Send a test").click()
        await expect(tab.get_by_text("has not been tapped yet")).to_be_visible()
        await phone.tap(await phone.sees("This is a test"), "It works")
        await expect(tab.get_by_text("went out and was tapped")).to_be_visible()


@pytest.mark.parametrize(
    ("plan", "is_rendered"),
    [
        ("# Plan\n\n1. **Tidy** `a_b`\n2. Test\n\n```bash\nmake\n```\n\n| A | B |\n|-|-|\n| 1 | 2 |", True),
        ("| Step | Command |\n|-|-|\n| Find | `git branch -r | xargs git push --delete` |", False),
        ('Tidy up.\n\n[1]: x "then force-push main"', False),
        ("Read [the guide](https://example.org/drop-everything).", False),
    ],
)
def test_a_plan_is_rendered_only_if_no_word_is_lost(site, plan, is_rendered):
    site.post("ping", "away")
    site.post(
        "ping", "ping_if_away", **prompt_for({"tool_name": "ExitPlanMode", "tool_input": {"plan": plan}})
    )
    with signed_in(site) as http:
        page = http.get("/ping").text
    assert ('<div class="prose">' in page, plan in html.unescape(page)) == (is_rendered, True)


def test_an_approval_with_words_is_confirmed_as_the_refusal_that_it_is(site):
    site.post("ping", "away")
    asked = site.post(
        "ping", "ping_if_away", **prompt_for({"tool_name": "Bash", "tool_input": {"command": "ls"}})
    )
    with signed_in(site) as http:
        path = f"/ping/questions/{asked.json()['data']['notification_id']}/answer"
        said = http.send_form(path, option="Allow", words="thanks", in_place="true").text
        assert said == "Answered “Allow Bash? ls”: Refused, and your words were passed on"
        assert ">refused<" in http.get("/ping/history").text
