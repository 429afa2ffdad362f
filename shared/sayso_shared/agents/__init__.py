"""Agents: programs outside Sayso that hold a token, and ask one person for actions."""
