"""The command line of `python -m training`."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

import torch

from training.deblur.judges import FEATURE_MODEL, Features
from training.deblur.task import DeblurTask
from training.deblur.triples import GoPro
from training.deepvo.network import SIZES
from training.deepvo.recording import Recording, read_recording
from training.deepvo.task import DeepVoTask
from training.errors import InputError
from training.gcn.network import CHANNELS
from training.gcn.task import GcnTask
from training.images import MAX_PHOTOS, read_photos, write_pack
from training.loop import Schedule, Task, load_weights, read_weights, train, write_compact_weights
from training.ssd import commands as ssd
from training.textures import Textures


def _positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def _add_training_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", type=Path, required=True, help="folder for checkpoints; a run in it is resumed")
    add("--images", type=Path, nargs="+", default=[], help="folders or packs of photographs")
    add("--start-from", type=Path, help="weights to fine-tune")
    add("--steps", type=_positive, default=20000)
    add("--seconds", type=_positive, help="train for this long instead; such a run is not repeatable")
    add("--rate", type=float, help="peak learning rate: 0.003, or 0.0005 with --start-from")
    add("--batch", type=_positive, help="examples a step: 48 on a GPU, 4 on a CPU")
    add("--pool", type=_positive, help="examples made at a time: 32 batches")
    add("--reuse", type=_positive, default=8, help="times that each is drawn, on average")
    add("--save-every", type=_positive, default=500, help="steps")
    add("--seed", type=int, default=0)
    add("--device", choices=["cpu", "cuda"], default="cuda" if torch.cuda.is_available() else "cpu")
    add("--no-cuda-graph", action="store_true")
    parser.set_defaults(run=_train, patience=0)


def _add_recording_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--recording",
        type=Path,
        nargs="+",
        action="append",
        default=[],
        metavar="PATH",
        help="a folder and its trajectory, or a pack; may be repeated",
    )
    parser.add_argument("--intrinsics", type=float, nargs=4, metavar=("FX", "FY", "CX", "CY"))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m training", description="Trains Cairn's image networks.")
    commands = parser.add_subparsers(dest="command", required=True)

    gcn = commands.add_parser("gcn", help="keypoints and binary descriptors")
    _add_training_options(gcn)
    gcn.add_argument("--size", choices=CHANNELS, default="tiny")

    deepvo = commands.add_parser("deepvo", help="metric motion from one camera on a vehicle")
    _add_training_options(deepvo)
    _add_recording_options(deepvo)
    deepvo.add_argument("--size", choices=SIZES, default="cpu")
    deepvo.add_argument(
        "--recorded-share", type=float, default=0.25, help="of each batch; the rest is simulated"
    )
    deepvo.add_argument("--patience", type=int, default=0, help="stop after this many saves with no gain")

    deblur = commands.add_parser("deblur", help="restoration of blurred frames")
    _add_training_options(deblur)
    deblur.add_argument("--gopro", type=Path, help="blurred and sharp frames in GoPro's layout")
    deblur.add_argument("--feature-weights", type=Path, help=f"instead of downloading {FEATURE_MODEL}")

    detector = commands.add_parser("ssd", help="a detector of objects, from images with boxes")
    _add_training_options(detector)
    ssd.add_training_options(detector)
    ssd.add_labelling_options(commands.add_parser("label", help="have a large detector find those boxes"))
    ssd.add_conversion_options(commands.add_parser("convert", help="write a publisher's SSD for --detector"))

    export = commands.add_parser("export", help="write weights.pt as the ONNX file that Cairn runs")
    export.add_argument("weights", type=Path)
    export.add_argument("-o", "--output", type=Path, required=True)
    export.add_argument("--images", type=Path, nargs="+", default=[], help="typical ones, for int8's ranges")
    export.add_argument("--float", action="store_true", help="do not quantise")
    _add_recording_options(export)
    export.set_defaults(run=_export)

    compact = commands.add_parser("pack-weights", help="shrink weights.pt to a quarter, for --start-from")
    compact.add_argument("weights", type=Path)
    compact.add_argument("-o", "--output", type=Path, required=True)
    compact.set_defaults(run=lambda a: write_compact_weights(a.output, *read_weights(a.weights)))

    images = commands.add_parser("pack-images", help="shrink photographs into one file")
    images.add_argument("images", type=Path, nargs="+")
    images.add_argument("--limit", type=_positive, default=MAX_PHOTOS, help="images from each folder")
    images.set_defaults(run=lambda a: write_pack(a.output, read_photos(a.images, a.limit), a.quality))
    recording = commands.add_parser(
        "pack-recording", help="shrink a recording and its trajectory into one file"
    )
    recording.add_argument("folder", type=Path)
    recording.add_argument("trajectory", type=Path)
    recording.add_argument("--intrinsics", type=float, nargs=4, metavar=("FX", "FY", "CX", "CY"))
    recording.set_defaults(
        run=lambda a: read_recording(a.folder, a.trajectory, a.intrinsics).pack(a.output, a.quality)
    )
    for packer in (images, recording):
        packer.add_argument("-o", "--output", type=Path, required=True)
        packer.add_argument("--quality", type=_positive, default=80, help="of WebP, to 100")
    return parser


def _recordings(args: argparse.Namespace) -> list[Recording]:
    for paths in args.recording:
        if len(paths) > 2:
            raise InputError(f"{paths[2]}: one path too many. Repeat --recording for each recording.")
    return [read_recording(p[0], p[1] if p[1:] else None, args.intrinsics) for p in args.recording]


def _task(args: argparse.Namespace) -> Task:
    if args.command == "ssd":
        return ssd.make_task(args)
    textures = Textures(read_photos(args.images), args.seed)
    if args.command == "gcn":
        return GcnTask(args.size, textures, args.batch, args.pool)
    if args.command == "deepvo":
        return DeepVoTask(args.size, textures, _recordings(args), args.recorded_share, args.batch, args.pool)
    gopro = GoPro(args.gopro) if args.gopro else None
    return DeblurTask(textures, gopro, Features(args.feature_weights), args.batch, args.pool)


def _train(args: argparse.Namespace) -> None:
    on_gpu = args.device == "cuda"
    if on_gpu and not torch.cuda.is_available():
        raise InputError("PyTorch finds no GPU. Use --device cpu.")
    if on_gpu:
        torch.set_default_device("cuda:0")
        torch.backends.cudnn.benchmark = True
    args.batch = args.batch or (48 if on_gpu else 4)
    args.pool = args.pool or 32 * args.batch
    torch.manual_seed(args.seed)
    task = _task(args)
    if on_gpu:
        task.to(memory_format=torch.channels_last)
    if args.start_from:
        load_weights(task.network, args.start_from, task.name)
    tuning = args.start_from or getattr(args, "tune_backbone", False)
    schedule = Schedule(
        steps=args.steps,
        seconds=args.seconds,
        rate=args.rate or (5e-4 if tuning else 3e-3),
        seed=args.seed,
        renew_every=max(1, args.reuse * args.pool // args.batch),
        save_every=args.save_every,
        patience=args.patience,
        cuda_graph=not args.no_cuda_graph,
    )
    train(task, schedule, args.output)


def _export(args: argparse.Namespace) -> None:
    from training.ship import ship  # training itself needs none of ONNX's packages

    if read_weights(args.weights)[0].startswith("ssd-"):
        ssd.export(args)
        return
    textures = Textures(read_photos(args.images), 0)
    for name, error in ship(args.weights, args.output, textures, _recordings(args), not args.float).items():
        print(f"{name}: differs from PyTorch's by {error:.2%}")


def main(arguments: Sequence[str]) -> int:
    args = _parser().parse_args(arguments)
    try:
        args.run(args)
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0
