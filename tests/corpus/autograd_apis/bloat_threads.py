"""Train in three threads, of which one keeps its losses, while a fourth runs a recurrence."""

import copy
import threading

import torch
from torch import nn

torch.manual_seed(0)
model = nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 1))
kept, models = [], [copy.deepcopy(model) for _ in range(3)]


def train(own):
    for step in range(60):
        own(torch.full((2, 4), step / 60)).square().mean().backward()


def train_and_keep():
    for step in range(60):
        loss = model(torch.full((2, 4), step / 60)).square().mean()
        loss.backward()
        kept.append(loss)  # BLOAT


def evaluate(own):
    for _ in range(5):
        state = torch.ones(1, 4)
        for _ in range(40):
            state = state + own(state)


work = [(train, models[:1]), (train, models[1:2]), (evaluate, models[2:]), (train_and_keep, [])]
threads = [threading.Thread(target=target, args=arguments) for target, arguments in work]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
print([weight.grad.tolist() for weight in model.parameters()])
