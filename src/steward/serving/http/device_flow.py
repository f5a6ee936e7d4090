"""The names on which both ends of the device flow (RFC 8628) agree."""

CLIENT_ID = "steward-cli"
DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"
