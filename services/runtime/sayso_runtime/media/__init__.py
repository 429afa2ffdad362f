"""Voice notes and photos become text, which the person confirms. The bytes are never stored."""
