"""Builds the manual and the API reference: `sphinx-build -W docs out/manual`."""

project = "smallsample"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
html_title = project
html_show_copyright = False
myst_heading_anchors = 4

default_role = "literal"  # Docstrings mark code as Markdown does.
napoleon_custom_sections = [("Attributes", "params_style")]
autodoc_typehints = "none"
autodoc_default_options = {"members": True, "inherited-members": "object,BaseException"}

PLUMBING = {"get_state", "from_state", "get_saved_options", "presets"}
PLUMBING |= {"parameter_constraints", "fit_only_options"}


def is_not_for_users(app, what, name, member, skip, options):
    """Leave out saving's hooks, and the methods that scikit-learn gives every estimator."""
    theirs = str(getattr(member, "__module__", "")).startswith("sklearn")
    return skip or theirs or name in PLUMBING


def setup(app):
    app.connect("autodoc-skip-member", is_not_for_users)
