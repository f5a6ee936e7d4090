"""The words by which labels name the nine major US allergens."""

import re
from functools import lru_cache

from steward.core.errors import StewardError
from steward.core.i18n.messages import by_audience, joined
from steward.core.text import clip, fold

_WORDS = {
    "milk": """milk dairy butter buttermilk butterfat butteroil milkfat cream creme crema cheese whey casein
        caseinate lactose lactalbumin lactoglobulin lactoferrin ghee yogurt yoghurt kefir curd custard skyr
        paneer quark labneh cheddar mozzarella parmesan parmigiano romano pecorino ricotta mascarpone asiago
        provolone gouda brie feta gorgonzola gruyere fontina neufchatel queso leche
        buttercream cheesecake butterscotch creamer havarti muenster camembert manchego colby emmental
        burrata chevre cotija halloumi alfredo gelato ganache lait""",
    "egg": """egg yolk albumen albumin ovalbumin ovomucoid lysozyme mayonnaise mayo meringue eggnog aioli
        hollandaise custard huevo oeuf""",
    "fish": """fish seafood anchovy anchovies salmon tuna cod pollock haddock tilapia sardine trout mackerel
        herring halibut flounder sole catfish swordfish whitefish monkfish rockfish bass snapper grouper
        mahi perch pike hake whiting carp eel bonito albacore skipjack swai pangasius menhaden sprat smelt
        branzino barramundi char walleye turbot caviar roe surimi dashi worcestershire""",
    "shellfish": """shellfish seafood crustacean shrimp prawn crab crabmeat lobster crayfish crawfish krill
        langoustine langostino mollusk mollusc clam oyster mussel scallop squid calamari octopus cuttlefish
        abalone conch snail escargot""",
    "tree nut": """nut treenut almond almondmilk cashew cashewmilk walnut pecan pistachio hazelnut filbert
        macadamia chestnut pignoli pignolia pinenut marzipan praline nougat gianduja frangipane amaretti
        nutella pesto brazils almendra""",
    "peanut": "nut peanut groundnut arachis cacahuate",
    "wheat": """wheat flour gluten semolina durum spelt farro farina einkorn emmer kamut khorasan
        triticale bulgur couscous freekeh seitan graham matzo matzah panko breadcrumb atta shoyu
        trigo pasta macaroni spaghetti orzo noodle crouton phyllo filo teriyaki""",
    "soy": "soy tofu tempeh edamame miso tamari shoyu natto yuba teriyaki",
    "sesame": "sesame sesamum tahini tahina benne gingelly gomasio halva halvah zaatar hummus",
}
ALLERGENS = tuple(_WORDS)

_MEANINGS: dict[str, frozenset[str]] = {}
for _allergen, _words in _WORDS.items():
    for _word in _words.split():
        _MEANINGS[_word] = _MEANINGS[_word + "s"] = _MEANINGS.get(_word, frozenset()) | {_allergen}

_PLANTS = "coconut|almond|cashew|hazelnut|macadamia|walnut|pecan|pistachio|peanut|nut|soy|soya|oat|rice|hemp"
_OTHER_FLOURS = """corn|masa|potato|tapioca|cassava|chickpea|garbanzo|bean|pea|lentil|buckwheat|sorghum|millet
    |quinoa|amaranth|teff|barley|rye|flax|flaxseed|seed|mustard|arrowroot|soybean|sesame|konjac|banana"""
_TREE_NUTS = r"\b(?:tree|pine|brazil|macadamia|cashew|pistachio|pecan|hazel|hickory|pili)\ nuts?\b"
# Each pair turns a phrase that only sounds like an allergen into what it is.
_FALSE_FRIENDS = [
    (re.compile(pattern, re.VERBOSE), meaning)
    for pattern, meaning in (
        (r"\b(?:non\ ?dairy|dairy\ free)\ creamer", ""),
        (
            r"\b\w+\ free\b(?!\ (?:of|from|range|run))|\b(?:no|non)\ (?:dairy|gluten|milk|nuts?|eggs?|soy)\b",
            "",
        ),
        (rf"\b({_PLANTS})\ (?:milk|cream|creamer|creme|yogurt)s?\b(?!\ (?:choc|protein|solid|fat))", r"\1"),
        (rf"\b({_PLANTS}|cocoa|cacao|shea|apple|mango|seed|sunflower|sesame)\ butters?\b(?!\ toffee)", r"\1"),
        (rf"\b({_PLANTS}|{_OTHER_FLOURS})\ (?:flour|gluten|pasta|noodle)s?\b", r"\1"),
        (_TREE_NUTS, "treenut"),
        (r"\b(soy|corn|tiger|kola|cola|shea)\ nuts?\b", r"\1"),
        (r"\bcream\ of\ (?:tartar|coconut)|\bbutter\ (?:bean|lettuce)|\bmilk\ thistle|\bbean\ curd", ""),
        (r"\bwater\ chestnut|\boyster\ mushroom|\bcrab\ apple", ""),
        (r"\bspaghetti\ squash|\bchar\ (?:broil|grill|siu)", ""),
        (r"\bshell\ fish", "shellfish"),
        (r"\bhalf\ (?:and\ |n\ )?half\b", "cream"),
        (r"\bbread\ crumb", "breadcrumb"),
    )
]
# Labels run words together: "skimmilk", "soylecithin", "sablefish".
_COMPOUNDS = [
    (re.compile(pattern), allergen)
    for pattern, allergen in (
        (rf"(?!(?:{_PLANTS}|flax|pea|plant)milk).*milk", "milk"),
        ("egg(?!plant)", "egg"),
        ("(?!shell|cray|craw|cuttle).*fish$", "fish"),
        ("peanut", "peanut"),
        ("(?!buck).*wheat", "wheat"),
        ("soy", "soy"),
        ("sesame", "sesame"),
    )
]
_SPLIT_NAMES = frozenset(("crumb", "crumbs", "half"))
_SAID_AROUND_AN_ALLERGEN = ("no", "free", "allergy", "all", "and", "or", "seed", "seeds", "products")
_WORD = re.compile("[a-z]+")
_NOTHING: frozenset[str] = frozenset()


@lru_cache(32_768)
def named_in(phrase: str) -> frozenset[str]:
    """The allergens in one folded phrase with no commas, such as "roasted cashew butter"."""
    words = _WORD.findall(phrase)
    if not any(map(_meaning_of, words)) and _SPLIT_NAMES.isdisjoint(words):
        return _NOTHING
    phrase = " ".join(words)
    for pattern, meaning in _FALSE_FRIENDS:
        phrase = pattern.sub(meaning, phrase)
    return _NOTHING.union(*map(_meaning_of, phrase.split()))


@lru_cache(32_768)
def _meaning_of(word: str) -> frozenset[str]:
    within = (allergen for pattern, allergen in _COMPOUNDS if pattern.match(word))
    return _MEANINGS.get(word, _NOTHING).union(within)


def resolve_allergens(wishes: list[str]) -> list[str]:
    """What a person means by "nuts", "dairy" or "cashews". A word that cannot be checked is refused."""
    # A symbol is a word too, so that an emoji is refused and not passed over.
    words = re.findall(r"[^\W_]+|[^\w\s,.;:/&+()'-]", fold(" ".join(wishes)))
    spoken = " ".join(words).replace("shell fish", "shellfish")
    meant: set[str] = set()
    for word in re.sub(_TREE_NUTS, "treenut", spoken).split():
        if word == "gluten":
            raise StewardError(
                "VALIDATION_ERROR",
                "Gluten is also in barley and rye, which labels need not declare.",
                "Avoid wheat, and ask for the diet tag gluten free.",
                terminal='Give --avoid wheat --diet "gluten free".',
                field="avoid",
            )
        if not _meaning_of(word) and word not in _SAID_AROUND_AN_ALLERGEN:
            raise _cannot_check(word)
        meant |= _meaning_of(word)
    if spoken and not meant:
        raise _cannot_check(spoken)
    return [allergen for allergen in ALLERGENS if allergen in meant]


def _cannot_check(wish: str) -> StewardError:
    otherwise = by_audience(
        "For anything else, read products.ingredients with query.",
        terminal="For anything else, read products.ingredients with: steward grocery query",
        page="For anything else, read the ingredients on each product's page.",
    )
    return StewardError(
        "VALIDATION_ERROR",
        f"{clip(wish, 40)!r} cannot be checked.",
        joined(f"Avoid any of: {', '.join(ALLERGENS)}.", otherwise),
        field="avoid",
    )
