"""What an admin sees and does, in the console and on the command line alike."""
