"""The dots survey on one oTree live page: validate, store, acknowledge, and push views when all are in.

It avoids oTree's slow paths: no page changes, no wait pages, a counter rather than a scan for each answer.
"""

import json

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, ExtraModel, Page, models


class C(BaseConstants):
    NAME_IN_URL = "dots"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 1
    NEIGHBOURS = 5


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    step = models.IntegerField(initial=0)
    answers_in = models.IntegerField(initial=0)


class Player(BasePlayer):
    answered_step = models.IntegerField(initial=-1)
    latest = models.StringField()


class Answer(ExtraModel):
    player = models.Link(Player)
    step = models.IntegerField()
    values = models.StringField()


class Exposure(ExtraModel):
    player = models.Link(Player)
    step = models.IntegerField()
    shown = models.LongStringField()


class Dots(Page):
    @staticmethod
    def live_method(player, data):
        me, group = player.id_in_group, player.group
        if data["type"] == "hello":
            return {me: [{"type": "seated", "seat": me - 1}]}
        values = [float(value) for value in data["values"]]
        if data["step"] != group.step or len(values) != 3 or min(values) < 0 or values[2] > 100:
            return {me: [{"type": "invalid"}]}
        replies = {me: [{"type": "saved", "step": group.step, "values": values}]}
        if player.answered_step < group.step:
            player.answered_step, player.latest = group.step, json.dumps(values)
            Answer.create(player=player, step=group.step, values=player.latest)
            group.answers_in += 1
        if group.answers_in == player.session.num_participants:
            group.step, group.answers_in = group.step + 1, 0
            players = group.get_players()
            latest = [{"values": json.loads(other.latest)} for other in players]
            for seat, viewer in enumerate(players):
                shown = [latest[(seat + hop + 1) % len(players)] for hop in range(C.NEIGHBOURS)]
                Exposure.create(player=viewer, step=group.step, shown=json.dumps(shown))
                view = {"type": "state", "step": group.step, "neighbours": shown}
                replies.setdefault(seat + 1, []).append(view)
        return replies


page_sequence = [Dots]
