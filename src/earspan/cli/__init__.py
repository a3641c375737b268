"""Arguments and terminal output. Commands import the engine late, so that help is quick."""
