"""The operations behind the account's pages. The gateway does not serve them, and none is a tool."""

from steward.accounts.operations import access, consent, settings
from steward.core.calls.app import App
from steward.core.calls.operation import Operation


def build_account() -> App:
    own = (
        access.create_token,
        access.revoke_token,
        access.sign_in_link,
        access.set_password,
        access.delete_account,
        settings.set_language,
        settings.set_currency,
        settings.set_own_model,
        settings.try_model,
        consent.review_client,
        consent.answer_client,
        consent.review_device,
        consent.answer_device,
    )
    return App(
        "account",
        "Settings",
        "",
        [
            Operation(access.list_tokens, "reads"),
            *(Operation(function, "changes") for function in own),
            Operation(settings.set_model, "changes", admin_only=True),
        ],
    )
