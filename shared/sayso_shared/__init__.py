"""The code that two or more of Sayso's services, or a service and the command line, have in common."""
