"""Build a ScummVM mod that replaces a character. The game's own files are never touched.

examples:
  oldbones mod GAME --character April --model april.glb -o GAME/mods/mine
  oldbones mod GAME --character April --variant Coat --model coat.glb --replace-clip Walk -o GAME/mods/mine
  oldbones mod GAME --character Crow --model parrot.glb --retarget -o GAME/mods/mine

`oldbones info GAME` lists the characters, variants and clips.
"""

import argparse

from oldbones.cli import arguments


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", help="the install folder, which holds x.xarc")
    parser.add_argument("--character", metavar="NAME", required=True, help="whom to replace")
    parser.add_argument("--model", metavar="FILE", required=True, help="the new model, usually a GLB")
    parser.add_argument("-o", "--output", metavar="DIR", required=True, help="the mod's folder, in GAME/mods")
    parser.add_argument("--variant", metavar="NAME", help="an outfit (default: the character's usual mesh)")
    parser.add_argument(
        "--replace-clip",
        metavar="NAME[=NEW]",
        action="append",
        default=[],
        help="replace the game's clip NAME by the model's clip of that name, or by its clip NEW",
    )
    parser.add_argument("-f", "--force", action="store_true", help="replace what this mod has already replaced")
    arguments.add_strict(parser)
    arguments.add_encoding(parser)
    arguments.add_retargeting(parser)


def execute(args: argparse.Namespace) -> int:
    from oldbones.api.mod import mod
    from oldbones.cli.console import show_report

    clips = {name: new or name for name, _, new in (given.partition("=") for given in args.replace_clip)}
    options = arguments.options_from(args)
    report = mod(args.game, args.character, args.model, args.output, variant=args.variant, clips=clips, **options)
    show_report(report, as_json=args.json)
    return 0
