"""What a person has given to plugins, and what plugins have stored for them."""
