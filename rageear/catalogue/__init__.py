"""The one read model of courses, plans and students, which every interface uses."""
