"""What outside agents have submitted: the runtime refuses it, answers it, or shows it to their person."""
