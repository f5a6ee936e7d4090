"""What an HTTP request passes on its way to an operation, and the gateway."""
