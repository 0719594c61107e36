"""Trains a tiny model under a library's loop: with no callback, and then with ones that leak.

usage: trainers.py transformers|lightning
"""

import sys

import torch

torch.manual_seed(0)
kept = []


def under_transformers():
    import transformers

    class Probe(transformers.TrainerCallback):
        def on_step_end(self, arguments, state, control, model, **rest):
            kept.append(model(input_ids=rows[0]["input_ids"][None]).logits.mean())  # transformers

    config = transformers.GPT2Config(vocab_size=32, n_positions=8, n_embd=8, n_layer=2, n_head=2)
    rows = [{"input_ids": row, "labels": row} for row in torch.randint(32, (80, 8))]
    arguments = transformers.TrainingArguments(
        "output",
        max_steps=36,
        per_device_train_batch_size=2,
        per_device_eval_batch_size=2,
        gradient_accumulation_steps=2,
        eval_strategy="epoch",
        logging_steps=15,
        save_strategy="no",
        report_to=[],
        use_cpu=True,
    )

    def train(callbacks):
        model = transformers.GPT2LMHeadModel(config)
        data = {"train_dataset": rows, "eval_dataset": rows[:50]}
        transformers.Trainer(model, arguments, callbacks=callbacks, **data).train()

    train([])
    train([Probe()])


def under_lightning():
    import lightning

    class Regressor(lightning.LightningModule):
        def __init__(self):
            super().__init__()
            self.layer = torch.nn.Linear(4, 1)

        def training_step(self, batch, index):
            loss = self.layer(batch).square().mean()
            self.log("loss", loss, on_step=True, on_epoch=True)
            return loss

        def validation_step(self, batch, index):
            self.log("error", self.layer(batch).abs().mean())

        def configure_optimizers(self):
            return torch.optim.Adam(self.parameters())

    class Sum(lightning.Callback):
        total = 0

        def on_before_backward(self, trainer, module, loss):
            self.total = self.total + loss  # lightning

    class History(lightning.Callback):
        def on_before_backward(self, trainer, module, loss):
            kept.append(loss)  # lightning

    class Other(Regressor):
        def training_step(self, batch, index):
            return self.layer(batch).square().mean()

    loader = torch.utils.data.DataLoader(torch.randn(50, 4), batch_size=2)
    quiet = {"logger": False, "enable_checkpointing": False, "enable_progress_bar": False}
    for module, callbacks in ((Regressor, []), (Regressor, [Sum()]), (Other, [History()])):
        trainer = lightning.Trainer(max_epochs=2, accelerator="cpu", callbacks=callbacks, **quiet)
        trainer.fit(module(), loader, loader)


globals()[f"under_{sys.argv[1]}"]()
