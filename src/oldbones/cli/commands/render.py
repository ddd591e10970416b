"""Draw a model as a .png, or a clip as an animated .gif or .webp. A folder, archive or game gives a contact sheet.

examples:
  oldbones render april.cir -o april.png
  oldbones render april.cir -o walk.gif --clip april_walk --size 320x400
  oldbones render hero.niff -o bones.png --skeleton --view side --time 0.4
  oldbones render "The Longest Journey" -o cast.png
"""

import argparse

from oldbones.cli import arguments

_SHOT_OPTIONS = ("size", "view", "skeleton", "background", "fps")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="INPUT", help="a model, or a folder, archive or game install")
    parser.add_argument("-o", "--output", metavar="PICTURE", required=True, help="a .png, .gif or .webp")
    arguments.add_force(parser)
    group = parser.add_argument_group("the picture", argument_default=argparse.SUPPRESS)
    group.add_argument("--clip", metavar="NAME", help="the clip to show (default: the idle clip, or the first)")
    group.add_argument("--time", metavar="SECONDS", type=float, help="show this one moment (a .png's default is 0)")
    group.add_argument("--size", metavar="N|WxH", help="in pixels (default 512, or 224 for each cell of a sheet)")
    views = "three-quarter (the default), front, back, left, right, side, top, bottom, or degrees as AROUND,ABOVE"
    group.add_argument("--view", help=views)
    group.add_argument("--skeleton", action="store_true", help="draw the bones over the model")
    group.add_argument("--background", metavar="COLOUR", help="a name, #rrggbb or `transparent`")
    group.add_argument("--fps", metavar="N", type=float, help="frames a second of an animation (default 25)")
    arguments.add_loading(parser)


def execute(args: argparse.Namespace) -> int:
    from oldbones.cli.console import show_report
    from oldbones.rendering import render

    shot = {name: value for name, value in vars(args).items() if name in _SHOT_OPTIONS}
    report = render(args.input, args.output, jobs=None, **shot, **arguments.options_from(args))
    show_report(report, as_json=args.json)
    return 1 if report.errors else 0
