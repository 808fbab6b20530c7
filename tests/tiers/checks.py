"""A user's own validity check."""

from crawler_project.tiers.validity.verdict import Action, Verdict


def no_teasers(evidence):
    if evidence.page.tree.css_first(".teaser"):
        return Verdict(Action.ESCALATE, detail="only a teaser")
    return None
