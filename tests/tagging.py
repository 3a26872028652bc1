"""Pictures with metadata, as cameras and photo managers write it."""

import exiv2
from pictures import encoded, sample

PACKET = """<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:exif="http://ns.adobe.com/exif/1.0/"
xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:lr="http://ns.adobe.com/lightroom/1.0/"
xmlns:mwg-rs="http://www.metadataworkinggroup.com/schemas/regions/">{}</rdf:Description></rdf:RDF></x:xmpmeta>"""
FACE = """<mwg-rs:Regions rdf:parseType="Resource"><mwg-rs:RegionList><rdf:Bag><rdf:li rdf:parseType="Resource">
<mwg-rs:Name>{}</mwg-rs:Name></rdf:li></rdf:Bag></mwg-rs:RegionList></mwg-rs:Regions>"""


def xmp(*elements):
    return PACKET.format("".join(elements)).encode()


def bag(tag, *items):
    return f"<{tag}><rdf:Bag>{''.join(f'<rdf:li>{item}</rdf:li>' for item in items)}</rdf:Bag></{tag}>"


def tagged(tags, name="cat"):
    """A JPEG with these of Exiv2's keys."""
    image = exiv2.ImageFactory.open(encoded(sample(name)))
    image.readMetadata()
    for key, value in tags.items():
        getattr(image, key.partition(".")[0].lower() + "Data")()[key] = value
    image.writeMetadata()
    return bytes(image.data())
