"""Forms made from declarations. Nobody writes a form by hand."""

from simgui.gui.forms.dialog import Draft, FormDialog
from simgui.gui.forms.form import Form

__all__ = ["Draft", "Form", "FormDialog"]
