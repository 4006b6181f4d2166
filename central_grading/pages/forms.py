"""What graders and managers send."""

from typing import Any

from django import forms

from firmware_app.domain.camp import FollowUp
from firmware_app.domain.verdicts import GRADES, EyeGrade

FOLLOW_UPS = {
    FollowUp.WILL_GO.value: "contacted",
    FollowUp.NOT_REACHED.value: "not reached",
    FollowUp.DECLINED.value: "declined",
    FollowUp.ATTENDED.value: "attended",
    FollowUp.TREATED.value: "treated",
}
DR_CHOICES = {str(grade): name for grade, name in enumerate(GRADES)} | {"u": "ungradable"}
FLAGS = {
    "maculopathy": ("m", "maculopathy"),
    "glaucoma": ("g", "glaucoma suspect"),
    "other_finding": ("o", "other finding"),
    "no_disc": ("d", "disc ungradable"),
}


class EyeForm(forms.Form):
    dr = forms.ChoiceField(choices=list(DR_CHOICES.items()))

    def __init__(self, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        self.fields |= {name: forms.BooleanField(required=False) for name in FLAGS}

    def grade(self) -> EyeGrade:
        given = self.cleaned_data
        return EyeGrade(
            None if given["dr"] == "u" else int(given["dr"]),
            given["glaucoma"] or (None if given["no_disc"] else False),
            given["maculopathy"],
            given["other_finding"],
        )


class CaseForm(forms.Form):
    round = forms.IntegerField(min_value=0, max_value=30_000)
    urgent = forms.BooleanField(required=False)
    note = forms.CharField(max_length=200, required=False)


class TakeForm(forms.Form):
    case = forms.UUIDField(required=False)


class FollowUpForm(forms.Form):
    case = forms.UUIDField()
    outcome = forms.ChoiceField(choices=list(FOLLOW_UPS.items()))
    note = forms.CharField(max_length=200, required=False)


class SearchForm(forms.Form):
    q = forms.CharField(max_length=100, required=False)
