"""`r2hp train`, which is also `train.py`"""

import json
import os
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from dataset_scripts import InputError, ReadOptions

from ..common.choices import Ablation, Architecture, Precision, RecipeName, SelectorName, Task
from ..common.console import stdout
from ..evaluation.titles import describe
from ..training.settings import TrainSettings
from ..training.state.output import check_output
from .options import Device, Embeddings, Epochs, LabelChoice, Products, Public, reads_files


@reads_files
def train(
    options: ReadOptions,
    output: Annotated[Path, Option(metavar="DIR", help="The folder for the model.")],
    more_data: Annotated[list[str] | None, Argument(metavar="[FILE]...", help="More files for --data.")] = None,
    data: Annotated[
        list[str] | None,
        Option(
            metavar="FILE", help="Reviews with votes: prepared, raw, or a Hub dataset id. Default: made-up examples."
        ),
    ] = None,
    products: Products = None,
    architecture: Annotated[Architecture | None, Option(help="Default: r2hp.")] = None,
    recipe: Annotated[
        RecipeName | None,
        Option(help="general is for ranking on any site, and paper is the published model. Default: best."),
    ] = None,
    task: Annotated[Task, Option(help="Predict the chance of being helpful, or the vote share.")] = Task.IDENTIFICATION,
    selector: Annotated[SelectorName | None, Option(help="How a metadata field is chosen. Default: reinforce.")] = None,
    ablation: Annotated[list[Ablation] | None, Option(help="Change a part of MTNL. May be repeated.")] = None,
    label: LabelChoice = None,
    embeddings: Embeddings = None,
    init: Annotated[str | None, Option(metavar="bundled|DIR|REPO", help="Fine-tune this checkpoint.")] = None,
    epochs: Epochs = None,
    batch_size: Annotated[int | None, Option(metavar="N", help="Reviews in a step, over all processes.")] = None,
    overrides: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME=VALUE", help="Set a value of the recipe or the model, as in dropout=0.1."),
    ] = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="TOML or JSON with values as for --set.")] = None,
    device: Device = None,
    seed: Annotated[int, Option(min=0, max=2**32 - 1, metavar="N", help="The same seed repeats a run on a CPU.")] = 0,
    precision: Annotated[Precision, Option(help="auto is mixed precision where the hardware has it.")] = Precision.AUTO,
    report_to: Annotated[list[str] | None, Option(metavar="TRACKER", help="Such as tensorboard or wandb.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a model that --output already holds.")] = False,
    resume: Annotated[bool, Option("--resume", help="Continue the run in --output, if there is one.")] = False,
    push_to_hub: Annotated[str | None, Option(metavar="REPO", help="Publish the model once it is saved.")] = None,
    public: Public = False,
) -> None:
    """Train a model on reviews with votes."""
    settings = TrainSettings(
        output=output,
        data=[*(data or ()), *(more_data or ())] or None,
        products=products or None,
        read_options=options,
        architecture=architecture,
        recipe=recipe,
        ablation=list(ablation or ()),
        task=task,
        selector=selector,
        label=label,
        embeddings=embeddings,
        init=init,
        batch_size=batch_size,
        epochs=epochs,
        overrides=dict(map(_name_and_value, overrides or ())),
        config=config,
        seed=seed,
        device=device,
        precision=precision,
        report_to=report_to or [],
        overwrite=overwrite,
        resume=resume,
        push_to_hub=push_to_hub,
        public=public,
    )
    check_output(settings)
    from ..training.run import train as run

    results = run(settings)
    if os.environ.get("RANK", "0") == "0":
        _show(results)


def _name_and_value(choice: str) -> tuple[str, Any]:
    name, equals, value = map(str.strip, choice.partition("="))
    if not equals:
        raise InputError(f"--set {choice}: write NAME=VALUE, as in learning_rate=0.002.")
    try:
        return name, json.loads(f"0{value}" if value.startswith(".") else value.lower())
    except ValueError:
        return name, value


def _show(results: dict[str, Any]) -> None:
    if tuning := results.get("fine_tuning"):
        stdout.print("Did fine-tuning pay? On validation products:", style="bold")
        before, after = describe(tuning["starting"]), describe(tuning["tuned"])
        for title in list(before)[:4]:
            stdout.print(
                f"  {title:<30}{before[title]}" + ("" if "undefined" in before[title] else f" -> {after[title]}")
            )
        if gain := tuning["within_product_gain"]:
            interval = "too few products" if gain["low"] is None else f"{gain['low']:+.3f} to {gain['high']:+.3f}"
            stdout.print(f"  {'Within-product gain':<30}{gain['mean']:+.3f} (95%: {interval})")
        stdout.print(f"Kept the {tuning['kept']} model.\n")
    stdout.print(f"On {results['test']['reviews']:,} labelled reviews of test products:", style="bold")
    for title, value in describe(results["test"]).items():
        stdout.print(f"  {title:<30}{value}")
