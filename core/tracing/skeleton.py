"""From a mask to chains of pixels that meet only at their ends."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import breadth_first_order
from skimage.morphology import skeletonize

from core.topology.polylines import components, mean_by
from models.arrays import Array

# Thinning passes over its whole input until nothing changes, so small blocks finish sooner.
BLOCK_PX, BLOCK_OVERLAP_PX = 1024, 24


def thin(mask: Array) -> Array:
    skeleton = np.zeros(mask.shape, bool)

    def thin_block(corner: tuple[int, int]) -> None:
        top, left = corner
        y0, x0 = max(top - BLOCK_OVERLAP_PX, 0), max(left - BLOCK_OVERLAP_PX, 0)
        block = mask[y0 : top + BLOCK_PX + BLOCK_OVERLAP_PX, x0 : left + BLOCK_PX + BLOCK_OVERLAP_PX]
        thinned = skeletonize(block)[top - y0 :, left - x0 :]
        skeleton[top : top + BLOCK_PX, left : left + BLOCK_PX] = thinned[:BLOCK_PX, :BLOCK_PX]

    corners = [(y, x) for y in range(0, mask.shape[0], BLOCK_PX) for x in range(0, mask.shape[1], BLOCK_PX)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(thin_block, corners))
    return skeleton


def pixel_chains(skeleton: Array) -> list[Array]:
    """Trace a skeleton.

    1. Pixels link to their side neighbours, and to corner neighbours that no side neighbour leads to.
    2. Touching pixels with three links or more are one junction, at their mean.
    3. The other pixels form open chains and rings; a chain runs on to the junctions at its ends.
    """
    flat = np.flatnonzero(skeleton)
    if not len(flat):
        return []
    rows, columns = np.divmod(flat, skeleton.shape[1])
    places = np.column_stack([columns, rows]) + 0.5
    links = _links(rows, columns, skeleton.shape[1])

    is_junction = np.bincount(links.ravel(), minlength=len(flat)) > 2
    junction_ends = is_junction[links].sum(axis=1)
    cluster = components(len(flat), links[junction_ends == 2])
    places = np.column_stack([mean_by(cluster, axis) for axis in places.T])[cluster]

    attached: dict[int, list[int]] = {}
    for pair in links[junction_ends == 1].tolist():
        pixel, junction = pair[::-1] if is_junction[pair[0]] else pair
        attached.setdefault(pixel, []).append(junction)
    chains = []
    for pixels, is_ring in _ordered(links[junction_ends == 0], ~is_junction):
        head, tail = attached.get(pixels[0], [])[:1], attached.get(pixels[-1], [])[len(pixels) == 1 :]
        if head or tail or is_ring:
            pixels = np.concatenate([head, pixels, pixels[:1] if is_ring else tail]).astype(int)
        if len(pixels) > 1:
            chains.append(places[pixels])
    return chains


def _links(rows: Array, columns: Array, width: int) -> Array:
    pitch = width + 2  # spare columns, so that rows do not wrap into each other
    keys = rows * pitch + columns

    def neighbour(offset: int) -> Array:
        found = np.minimum(np.searchsorted(keys, keys + offset), len(keys) - 1)
        return np.where(keys[found] == keys + offset, found, -1)

    right, down, left = neighbour(1), neighbour(pitch), neighbour(-1)
    down_right = np.where((right < 0) & (down < 0), neighbour(pitch + 1), -1)
    down_left = np.where((left < 0) & (down < 0), neighbour(pitch - 1), -1)
    return np.concatenate(
        [
            np.column_stack([np.flatnonzero(other >= 0), other[other >= 0]])
            for other in (right, down, down_right, down_left)
        ]
    )


def _ordered(links: Array, is_member: Array) -> list[tuple[Array, bool]]:
    """Each chain's pixels in order, from one breadth-first walk that starts at an end of every chain."""
    count = len(is_member)
    chain = components(count, links)
    degree = np.bincount(links.ravel(), minlength=count)
    by_degree = np.flatnonzero(is_member)[np.argsort(degree[is_member], kind="stable")]
    starts = by_degree[np.unique(chain[by_degree], return_index=True)[1]]
    is_ring = degree[starts] == 2
    # A ring starts at its first pixel, which is therefore the first of both its links. Drop one.
    opening = np.flatnonzero(np.isin(links[:, 0], starts[is_ring]))
    links = np.delete(links, opening[np.unique(links[opening, 0], return_index=True)[1]], axis=0)

    links = np.vstack([links, np.column_stack([np.full(len(starts), count), starts])])
    walkable = coo_array((np.ones(len(links)), tuple(links.T)), shape=(count + 1, count + 1)).tocsr()
    order = breadth_first_order(walkable, count, directed=False, return_predecessors=False)[1:]
    order = order[np.argsort(chain[order], kind="stable")]
    return list(zip(np.split(order, np.flatnonzero(np.diff(chain[order])) + 1), is_ring.tolist(), strict=False))
