"""Prerequisites, plans and what a student may take."""
