"""One photograph to its findings."""

import math
from dataclasses import dataclass

from firmware_app.analysis import exudates
from firmware_app.analysis.glaucoma import score_glaucoma
from firmware_app.analysis.haemoglobin import Haemoglobin, measure_haemoglobin
from firmware_app.analysis.lesions import LesionMap, find_lesions
from firmware_app.analysis.microaneurysms import count_microaneurysms, find_candidates
from firmware_app.analysis.optic_disc import OpticDisc, Outline, outline_disc
from firmware_app.analysis.quality import is_lit, is_retina, is_whole, judge, shows_enough_retina
from firmware_app.analysis.retinopathy import grade_retinopathy, lesion_burden
from firmware_app.analysis.second_opinion import score_other_finding, second_opinion
from firmware_app.analysis.sharpness import SHARPNESS_PX, sharpness
from firmware_app.analysis.survey import SURVEY_PX, USUAL_DISC_SHARE, Survey, survey
from firmware_app.domain.findings import PLAIN_DISEASE, Disc, Findings, Point, Published, Quality
from firmware_app.inference.bundle import Bundle, Networks
from firmware_app.photo.field import VIEW_PX, Field, View, find_field, view_through, whole_view
from firmware_app.photo.pixels import Array
from firmware_app.photo.reader import Photo
from firmware_app.photo.window import Window

_FAINT = 0.2  # below this clarity a landmark is a guess, and a high glaucoma score means nothing


@dataclass(frozen=True)
class Measurements:
    """What the networks saw, before any fitted score."""

    photo: Photo
    view: View
    seen: Survey
    quality: Quality
    disc: OpticDisc | None
    haemoglobin: Haemoglobin | None
    lesions: LesionMap | None
    opinion: Array | None
    """The grader's logits, whenever there are `lesions`."""


@dataclass(frozen=True)
class Analysis:
    findings: Findings
    measured: Measurements
    patch_exudates: Array | None
    """The published exudate method's logits, when it was asked for."""


def measure(photo: Photo, networks: Networks, disc_only: bool = False) -> Measurements:
    field = find_field(photo.rgb)
    view = whole_view(photo.rgb, field)
    small = view.reduced(SURVEY_PX)
    seen = survey(small, networks.survey)
    disc = haemoglobin = lesions = opinion = None
    if is_retina(seen) and seen.disc is not None:
        disc = outline_disc(photo.rgb, field, seen.disc, seen.disc_diameter_px, networks.disc)
    scaled = _at_usual_scale(photo, field, view, seen)
    quality = judge(small, field, seen, disc, sharpness(scaled.reduced(SHARPNESS_PX)))
    if disc and quality.disc_gradable:
        haemoglobin = measure_haemoglobin(disc, seen.likelier_eye)
    wide = not disc_only and is_retina(seen) and shows_enough_retina(seen)
    if wide and (quality.dr_gradable or is_lit(small)):
        lesions = find_lesions(scaled, disc, networks.lesions)
        opinion = second_opinion(lesions.contrast, networks.grader)
    return Measurements(photo, view, seen, quality, disc, haemoglobin, lesions, opinion)


def analyse(photo: Photo, bundle: Bundle, published: bool = False) -> Analysis:
    """`published` adds the two published lesion methods, which no decision depends on."""
    measured = measure(photo, bundle.networks)
    seen, quality, disc, lesions = measured.seen, measured.quality, measured.disc, measured.lesions
    laguna = glaucoma = dr = other = papers = patch_exudates = None
    if measured.haemoglobin:
        laguna = measured.haemoglobin.indices(bundle.scores.haemoglobin_index)
    if disc and not (is_whole(disc) and quality.disc_clarity > _FAINT):
        disc = None
    fovea = seen.fovea if lesions else None
    if fovea is not None and not quality.dr_gradable:
        fovea = fovea if seen.clarity(fovea, seen.scale_px) > _FAINT else None
    if disc:
        glaucoma = score_glaucoma(disc, bundle.networks.glaucoma, bundle.scores.glaucoma)
        glaucoma = glaucoma if quality.disc_gradable or glaucoma.score >= PLAIN_DISEASE else None
    if lesions and measured.opinion is not None:
        dr = grade_retinopathy(lesion_burden(lesions, seen), measured.opinion, bundle.scores)
        dr = dr if quality.dr_gradable or dr.score >= PLAIN_DISEASE else None
        other = score_other_finding(measured.opinion, bundle.scores.other_finding)
        other = other if quality.dr_gradable or other.score >= PLAIN_DISEASE else None
    if lesions and dr and published:
        papers, patch_exudates = _published(lesions, bundle)
    findings = Findings(
        eye=seen.eye if is_retina(seen) else None,
        quality=quality,
        disc=_disc(disc, photo) if disc else None,
        fovea=None if fovea is None else Point(*_in_file(fovea, photo)),
        laguna=laguna,
        glaucoma=glaucoma,
        lesions=lesions.summary() if lesions and dr else None,
        dr=dr,
        other_finding=other,
        published=papers,
    )
    return Analysis(findings, measured, patch_exudates)


def _at_usual_scale(photo: Photo, field: Field, view: View, seen: Survey) -> View:
    """In a narrow or cropped field, only the eye itself tells the magnification."""
    side = seen.scale_px / USUAL_DISC_SHARE
    if (field.is_round and shows_enough_retina(seen)) or side <= field.diameter_px:
        return view
    return view_through(photo.rgb, field, Window.around(field.x, field.y, side, VIEW_PX))


def _published(lesions: LesionMap, bundle: Bundle) -> tuple[Published, Array]:
    candidates = find_candidates(lesions.view, lesions.searched)
    count = count_microaneurysms(candidates, bundle.microaneurysms)
    logits = exudates.patch_logits(lesions, bundle.networks.exudate_patches)
    logits = exudates.refined_by_hue(logits, lesions.view, bundle.scores.exudate_hue_degrees)
    any_dr = round(bundle.microaneurysms.any_dr.probability(math.log1p(count)), 4)
    exudate_share = lesions.share((logits > exudates.EXUDATE_ABOVE).sum())
    return Published(count, any_dr, exudate_share), logits


def _disc(disc: OpticDisc, photo: Photo) -> Disc:
    def traced(outline: Outline | None) -> tuple[tuple[float, float], ...]:
        points = disc.view.window.to_source(outline.points) if outline else ()
        return tuple(_in_file(point, photo) for point in points)

    return Disc(*_in_file(disc.centre_px, photo), traced(disc.outline), traced(disc.cup))


def _in_file(point: Array, photo: Photo) -> tuple[float, float]:
    x, y = ((point + 0.5) * photo.reduction - 0.5).round(1).tolist()
    return x, y
