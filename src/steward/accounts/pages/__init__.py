"""Signing in and out, letting assistants in, and the settings page."""

from steward.accounts.pages import consent, settings, signing_in
from steward.serving.pages.section import Form, Section, View

SECTION = Section(
    "account",
    __package__,
    [
        View("/sign-in", signing_in.show, public=True),
        Form("/sign-in", signing_in.sign_in, signing_in.show, public=True),
        Form("/sign-out", signing_in.sign_out, settings.show),
        View("/oauth/authorize", consent.show_client),
        Form("/oauth/authorize", consent.answer_client, consent.show_client),
        View("/device", consent.show_device),
        Form("/device", consent.answer_device, consent.show_device),
        View("/settings", settings.show),
        Form("/settings/model", settings.save_model, settings.show),
        Form("/settings/own-model", settings.save_own_model, settings.show),
        Form("/settings/password", settings.save_password, settings.show),
        Form("/settings/preferences", settings.save_preferences, settings.show),
        Form("/settings/tokens", settings.create_token, settings.show),
        Form("/settings/tokens/{id}/revoke", settings.revoke_token, settings.show),
        View("/settings/backup", settings.download_backup),
        Form("/settings/delete", settings.delete_account, settings.show),
        Form("/settings/phone", settings.show_phone_link, settings.show),
    ],
    translated=True,
)
