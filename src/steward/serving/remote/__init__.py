"""The client side: using an app on another machine, and signing in there."""
