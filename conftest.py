# Not plain "fixtures": pytest has a built-in plugin of that name, and would load nothing.
pytest_plugins = ["fixtures.plugin"]
