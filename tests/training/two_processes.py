"""What test_processes.py launches. It records what it saw for the test to judge."""

import os
import signal
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from r2hp import TrainSettings, train
from r2hp.training import loop, run, validation
from r2hp.training.made_up.reviews import made_up_reviews
from r2hp.training.state.saved_state import SavedState

REVIEWS = [
    review | {"split": "train" if n < 83 else "validation" if n < 120 else "test", "helpful_votes": 1 + n % 7}
    for n, review in enumerate(made_up_reviews(14, 10))
]


def measure():
    """The gradients of batches that split unevenly, and a validation pass, with nothing left to chance."""
    settings = TrainSettings("", REVIEWS, selector="longest", precision="fp32")
    accelerator, data, start = (
        run.start_accelerator(settings),
        run.read_training_data(settings),
        run.StartingPoint.open(settings),
    )
    start.recipe = replace(start.recipe, model=start.recipe.model | {"dropout": 0.0}, hidden_share=0, gaming_penalty=0)
    torch.manual_seed(0)
    checkpoint = start.build(data)
    examples = run.Examples(data.train, checkpoint.words, start.recipe)
    trainer, gradients = run.Trainer(run.objective_for(checkpoint.model, examples), examples, accelerator, 0), []
    for rows in (np.arange(7), np.arange(1)):
        trainer.backward(rows)
        gradients.append(torch.cat([w.grad.flatten() for w in checkpoint.model.parameters() if w.grad is not None]))
        trainer.optimizer.zero_grad()

    held_out, scored, originals = run.HeldOut(data.validation, checkpoint, accelerator), [], vars(validation).copy()
    validation.scoring_batches = lambda lengths: originals["scoring_batches"](lengths, 200)
    validation.run_model = lambda model, batch: scored.append(len(batch[0])) or originals["run_model"](model, batch)
    scores = torch.from_numpy(held_out.scores(checkpoint.model))
    vars(validation).update(originals)
    return {"gradients": gradients, "scores": scores, "scored": sum(scored), "processes": accelerator.num_processes}


def main(folder):
    rank, writes, seen = int(os.environ["RANK"]), [], measure()
    save, step = SavedState.save, loop.Trainer.step
    SavedState.save = lambda *arguments: writes.append(None) or save(*arguments)
    run.Accelerator.end_training = lambda self: self.wait_for_everyone()  # the group must outlive each run
    train(TrainSettings(folder / "unbroken", REVIEWS, epochs=2))

    def interrupted(self, rows):
        if rank == 1 and self.progress.steps == 25:
            os.kill(os.getpid(), signal.SIGINT)
        return step(self, rows)

    loop.Trainer.step = interrupted
    with suppress(KeyboardInterrupt):
        train(TrainSettings(folder / "resumed", REVIEWS, epochs=2))
    seen["stopped_at"] = torch.load(folder / "resumed" / "training_state" / "state.pt")["progress"]["steps"]
    loop.Trainer.step = step
    train(TrainSettings(folder / "resumed", REVIEWS, epochs=2, resume=True))
    torch.save(seen | {"writes": len(writes)}, folder / f"{rank}.pt")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
