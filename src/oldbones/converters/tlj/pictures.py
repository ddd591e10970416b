"""The game's pictures as PNG files: an XMG, or the images of a TM, which may be textures or mouth shapes."""

from oldbones.converters.options import Options
from oldbones.converters.tlj.importing.textures import TextureSets
from oldbones.converters.tlj.importing.xmg import xmg_pixels
from oldbones.diagnostics import InputError, Report
from oldbones.diagnostics.codes import NOTHING_TO_CONVERT, UNKNOWN_FORMAT
from oldbones.files import Source, legal_file_name, unique_names
from oldbones.formats.identify import identify
from oldbones.formats.png import encode_png
from oldbones.formats.tlj.words import ENCODING


def png_files(source: Source, options: Options, report: Report) -> dict[str, bytes]:
    """Return the files by name: the XMG's own, or that of each image."""
    report.file, found = source.name, identify(source)
    if found == "xmg":
        pixels = xmg_pixels(source)
        return {f"{source.stem}.png": encode_png(pixels if pixels[..., 3].min() < 255 else pixels[..., :3])}
    if found != "tm":
        message = f"only XMG and TM convert to PNG, and this is {found.upper()}; `render` draws a model"
        raise InputError(UNKNOWN_FORMAT(message, file=source.name))
    textures = TextureSets([source])
    images = [textures.image(name, options.encoding or ENCODING, report) for name in textures.entries]
    if not images:
        raise InputError(NOTHING_TO_CONVERT("this texture set holds no image", file=source.name))
    if options.strict:
        report.require_exact()
    names = unique_names(legal_file_name(image.name.rpartition(".")[0] or image.name) for image in images)
    return {f"{name}.png": encode_png(image.pixels, image.palette) for name, image in zip(names, images, strict=True)}
