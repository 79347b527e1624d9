"""The stages that test topics against people's judgement."""
