"""`info` of a game install or one archive. No mesh, clip or picture is read."""

from pathlib import Path

from oldbones.api.game import open_game
from oldbones.api.info.records import FigureInfo, Info
from oldbones.api.info.tlj import describe_members
from oldbones.converters.tlj.game.catalogue import Figure, distinct_labels


def game_info(path: Path, encoding: str | None) -> Info:
    game = open_game(path, encoding)
    info = Info(str(path), "game" if path.is_dir() else "xarc", diagnostics=list(game.report.diagnostics))
    if not path.is_dir():
        info.bytes = path.stat().st_size
        with path.open("rb") as archive:
            describe_members(info, archive, encoding)
    info.characters, info.props, info.unnamed = map(_figures, (game.characters, game.props, game.unnamed))
    info.counts |= {
        "characters": len(game.characters),
        "props": len(game.props),
        "unnamed_meshes": len(game.unnamed),
        "pictures": len(game.pictures),
    }
    info.diagnostics += [remark for figure in game.characters + game.props for remark in figure.remarks]
    return info


def _figures(figures: list[Figure]) -> list[FigureInfo]:
    return [
        FigureInfo(label, figure.place, [v.name for v in figure.variants], [clip.name for clip in figure.clips])
        for label, figure in zip(distinct_labels(figures), figures, strict=True)
    ]
