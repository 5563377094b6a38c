"""The routes for programs. The pages for people are in :mod:`rageear.endpoint.pages`."""
