"""The executor service, which carries out each approved proposal once. Start reading at `main.py`."""
