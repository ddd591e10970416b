"""Convert files, folders, archives or a game install to another format.

examples:
  oldbones convert april.cir
  oldbones convert april.cir --anim walk.ani run.ani -o april.gltf
  oldbones convert hero.glb -o hero.niff --skin cluster
  oldbones convert edited.glb --like april.cir -o new/april.cir
  oldbones convert "The Longest Journey" -o out --only "April*"
  oldbones convert models/*.niff -o out --to gltf

A batch goes on past a bad file. Run it again to finish what is missing or out of date.
"""

import argparse

from oldbones.cli import arguments


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", metavar="INPUT", nargs="+", help="a file, folder, XARC archive or install")
    parser.add_argument(
        "-o", "--output", help="a file, whose extension sets the format, or a folder (default: beside INPUT)"
    )
    parser.add_argument("--to", metavar="FORMAT", help="for a folder: glb (default), gltf, cir, niff, obj, or png")
    arguments.add_force(parser)
    arguments.add_strict(parser)
    group = parser.add_argument_group("batches")
    group.add_argument(
        "--only", metavar="PATTERN", action="append", default=[], help="only these names; * is a wildcard"
    )
    group.add_argument("--pictures", action="store_true", help="also write every XMG and TM as PNG")
    group.add_argument("-j", "--jobs", metavar="N", type=int, help="processes to use (default: every core)")
    arguments.add_loading(parser)
    group = parser.add_argument_group("writing a model", argument_default=argparse.SUPPRESS)
    group.add_argument("--scale", metavar="X", type=float, help="multiply every length by X")
    group.add_argument("--max-error", metavar="E", type=float, help="skin error allowed in glTF (default 1e-3)")
    group.add_argument("--clip", metavar="NAME", help="write only this clip; for NIFF, `all` writes a file for each")
    group.add_argument("--time", metavar="SECONDS", type=float, help="the moment of an OBJ's pose")
    group.add_argument("--skin", choices=["envelope", "cluster"], help="NIFF: every weight, or one joint a vertex")
    group.add_argument("--niff-version", choices=["1.0", "2.0"], help="1.0 holds rigid models only (default 2.0)")
    group = parser.add_argument_group("onto an existing skeleton")
    group.add_argument("--like", metavar="ORIGINAL", help="fit this CIR's or NIFF's skeleton, so its clips still work")
    group.add_argument("--write-clips", action="store_true", help="also write the model's own clips")
    arguments.add_retargeting(group)


def execute(args: argparse.Namespace) -> int:
    from pathlib import Path

    from oldbones.api.conversion import convert, is_collection
    from oldbones.cli.console import show_report

    inputs, options = arguments.expanded(args.inputs), arguments.options_from(args)
    if len(inputs) == 1 and not (args.only or args.pictures or is_collection(Path(inputs[0]))):
        show_report(convert(inputs[0], args.output, to=args.to, **options), as_json=args.json)
        return 0

    from oldbones.api.batch.run import convert_all
    from oldbones.cli.progress import BatchDisplay

    with BatchDisplay(as_json=args.json) as display:
        batch = {"to": args.to, "only": args.only, "pictures": args.pictures, "jobs": args.jobs}
        summary = convert_all(inputs, args.output, progress=display.update, **batch, **options)
    return 1 if summary.failed else 0
