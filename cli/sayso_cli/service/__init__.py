"""`sayso service`, which has the system's own service manager keep `sayso up` running."""
