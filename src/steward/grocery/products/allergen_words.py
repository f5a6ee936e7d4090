"""The words by which labels name the nine major US allergens."""

import re
from functools import lru_cache

from steward.core.errors import StewardError
from steward.core.i18n.messages import by_audience, joined
from steward.core.text import clip, fold

_CHEESES = """cheddar mozzarella parmesan parmigiano reggiano romano pecorino ricotta mascarpone asiago
    provolone gouda brie feta gorgonzola gruyere fontina neufchatel queso havarti muenster munster
    camembert manchego colby emmental emmentaler emmenthal burrata chevre cotija halloumi padano grana
    taleggio stilton roquefort comte edam jarlsberg raclette reblochon limburger wensleydale caciocavallo
    scamorza stracciatella bocconcini ciliegine fromage formaggio kasseri kefalotyri kashkaval mizithra
    manouri requeson panela asadero boursin cambozola appenzeller tilsit mimolette morbier epoisses
    robiola piave montasio tomme idiazabal mahon cantal beaufort gjetost brunost paneer quark labneh
    labne twarog parm swiss bleu oaxaca chihuahua cheshire lancashire caerphilly provola caciotta toma
    crescenza stracchino abondance ossau iraty savarin coulommiers chaource valencay crottin bucheron
    langres livarot cabrales valdeon garrotxa tetilla roncal zamorano sbrinz vacherin leerdammer maasdam
    beemster butterkase esrom danbo graviera kefalograviera myzithra akkawi bryndza oscypek sulguni
    tvorog velveeta cheez cheesy bellavitano dubliner"""
_FISHES = """anchovy anchovies salmon tuna cod pollock pollack haddock tilapia sardine trout mackerel
    herring halibut flounder sole bass seabass snapper grouper mahi mahimahi perch pike hake whiting carp
    eel bonito albacore skipjack swai pangasius menhaden sprat smelt branzino bronzino barramundi char
    walleye turbot steelhead sockeye coho chinook keta yellowtail yellowfin bluefin ahi hamachi amberjack
    wahoo marlin shark skate sturgeon shad mullet plaice fluke bream seabream dorade porgy pompano cobia
    corvina croaker roughy hoki basa scrod lingcod saithe coley pilchard brisling capelin whitebait
    escolar opah zander pickerel unagi maguro bacalao baccala boquerones atun pescado dory gurnard
    cusk tautog ono kanpachi kampachi pomfret barracuda snook grayling kokanee cisco bluegill crappie
    bullhead scup hiramasa saba brill megrim rouget tonno salmone acciughe anchoa bacalhau merluza
    haddie niboshi kingklip sanddab fumet tarpon"""
_PASTAS = """pasta macaroni spaghetti orzo noodle penne linguine linguini fettuccine fettuccini
    tagliatelle pappardelle rigatoni rotini fusilli farfalle ziti ditalini cavatappi orecchiette bucatini
    capellini gemelli lasagna lasagne ravioli tortellini tortelloni manicotti gnocchi spaetzle udon ramen
    soba somen vermicelli rotelle campanelle cavatelli conchiglie radiatori paccheri casarecce trofie
    tortiglioni mostaccioli agnolotti cannelloni farfalline pastina fregola fideo mein yakisoba"""
_BAKED_GOODS = """bread breading breaded breadstick flatbread shortbread gingerbread cornbread sourdough
    pretzel cracker saltine cookie biscuit biscotti wafer cake brownie pastry pastries croissant brioche
    challah bagel baguette ciabatta focaccia pita naan lavash bun muffin donut doughnut waffle pancake
    crepe scone strudel streusel ladyfinger crouton crostini rusk phyllo filo wonton dumpling pierogi
    tempura roux pizza oreo dough batter battered stuffing toast cupcake shortcake poundcake cheesecake
    fruitcake crispbread panettone stollen babka bialy churro cannoli eclair madeleine shortcrust roti
    chapati paratha gyoza potsticker empanada samosa calzone stromboli kataifi crumpet zwieback
    knish speculoos gingersnap snickerdoodle"""
_WORDS = {
    "milk": f"""milk dairy butter buttermilk butterfat butteroil milkfat cream creme crema cheese whey
        casein caseinate lactose lactalbumin lactoglobulin lactoferrin ghee yogurt yoghurt kefir curd
        custard skyr leche lait buttercream cheesecake butterscotch creamer alfredo gelato ganache
        bechamel tzatziki raita lassi smetana khoa beurre eggnog hollandaise bearnaise brioche tiramisu
        quiche flan pesto buttered creamed latte cappuccino toffee cajeta dahi malai ayran kashk panna
        mornay gratin sherbet yogourt carbonara brulee souffle recaldent kulfi caesar
        {_CHEESES}""",
    "egg": """egg yolk albumen albumin ovalbumin ovomucoid ovoglobulin ovotransferrin livetin vitellin
        lysozyme mayonnaise mayo meringue eggnog aioli hollandaise bearnaise remoulade custard huevo oeuf
        brioche challah quiche frittata omelet omelette ladyfinger macaron pavlova tiramisu flan
        zabaglione ovo uova albuminate souffle carbonara brulee advocaat nougat caesar spaetzle kewpie
        eclair madeleine""",
    "fish": f"""fish seafood caviar roe tobiko masago ikura bottarga tarama taramasalata lox gravlax
        gravadlax kipper lutefisk gefilte surimi kamaboko dashi katsuobushi garum colatura isinglass
        worcestershire caesar kippered rollmop brandade bouillabaisse cioppino puttanesca nicoise sashimi
        ceviche hondashi shottsuru patis bagoong krab {_FISHES}""",
    "shellfish": """shellfish seafood crustacean shrimp prawn crab crabmeat lobster crayfish crawfish
        crawdad krill langoustine langostino scampi camaron camarones gambas ebi belacan mollusk mollusc
        clam quahog littleneck geoduck cockle whelk oyster mussel scallop squid calamari octopus pulpo
        cuttlefish abalone conch scungilli snail escargot dungeness cherrystone periwinkle limpet urchin
        langouste crevette gamberi vongole moules calamares jaiba yabby terasi saeujeot bagoong clamato
        cioppino bouillabaisse krab glucosamine chitosan tomalley""",
    "tree nut": """nut treenut almond cashew walnut pecan pistachio hazelnut
        filbert cobnut macadamia chestnut marron pignoli pignolia pinoli pinon pinenut marzipan praline
        nougat torrone turron gianduja gianduia frangipane amaretti orgeat nutella pesto romesco baklava
        macaron brazils almendra marcona noisette nocciola nutmeat beechnut amandine amaretto frangelico
        nocino mandorle nuez nueces avellana anacardo badam kaju muhammara dukkah rocher""",
    "peanut": """nut peanut groundnut goober arachis arachide cacahuate cacahuete mani satay bamba pb
        mandelona snickers butterfinger reese""",
    "wheat": f"""wheat flour gluten semolina durum spelt farro farina einkorn emmer kamut khorasan
        triticale bulgur bulghur couscous freekeh seitan graham matzo matzah matzoh panko breadcrumb atta
        maida trigo tabbouleh tabouli baklava shoyu teriyaki hoisin ponzu gochujang bulgar sooji rava
        ptitim hefeweizen {_PASTAS} {_BAKED_GOODS}""",
    "soy": """soy tofu tempeh edamame miso tamari shoyu natto yuba okara kinako tvp teriyaki hoisin ponzu
        gochujang doenjang doubanjiang soja tempe aburaage ssamjang kecap beancurd""",
    "sesame": """sesame sesamum tahini tahina tehina tehini tahin benne benniseed gingelly gomasio
        gomashio ajonjoli halva halvah halwa zaatar zatar hummus houmous hommus ghanoush ganoush furikake
        dukkah tahine til goma simsim halawa humus ganouj mutabal pasteli shichimi togarashi simit""",
}
ALLERGENS = tuple(_WORDS)

_MEANINGS: dict[str, frozenset[str]] = {}
for _allergen, _words in _WORDS.items():
    for _word in _words.split():
        _MEANINGS[_word] = _MEANINGS[_word + "s"] = _MEANINGS.get(_word, frozenset()) | {_allergen}

_PLANTS = "coconut|almond|cashew|hazelnut|macadamia|walnut|pecan|pistachio|peanut|nut|soy|soya|oat|rice|hemp"
_OTHER_FLOURS = """corn|masa|potato|tapioca|cassava|chickpea|garbanzo|bean|pea|lentil|buckwheat|sorghum|millet
    |quinoa|amaranth|teff|barley|rye|flax|flaxseed|seed|mustard|arrowroot|soybean|sesame|konjac|banana"""
_WHEAT_FOODS = "|".join(f"flour gluten {_PASTAS} {_BAKED_GOODS}".split())
OTHER_FLOUR = re.compile(rf"\b(?:{_PLANTS}|{_OTHER_FLOURS})\ (?:flour|starch|meal)", re.VERBOSE)
_TREE_NUTS = r"\b(?:tree|pine|brazil|macadamia|cashew|pistachio|pecan|hazel|hickory|pili)\ nuts?\b"
# Foods whose single words say nothing.
_PHRASES = {
    "milk": r"""(?:monterey|pepper|dry)\ jack|double\ gloucester|red\ leicester|port\ salut|saint\ andre
        |half\ (?:and\ |n\ )?half|white\ chocolate|ranch\ (?:dressing|dip|seasoning|flavor)""",
    "egg": r"tartar\ sauce|thousand\ island|royal\ icing|lemon\ curd|angel\ food|french\ toast",
    "fish": r"nam\ pla|nuoc\ (?:mam|cham)|imitation\ (?:crab|lobster)|marine\ collagen|(?:black|red)\ drum",
    "shellfish": r"xo\ sauce|frutti\ di\ mare",
    "tree nut": r"(?:pine|pinyon)\ (?:kernel|seed)",
    "peanut": r"kung\ pao|pad\ thai|(?:monkey|ground|beer)\ nut",
    "wheat": r"""flour\ tortilla|(?:pie|tart)\ (?:crust|shell)|angel\ hair|acini\ di\ pepe|egg\ roll
        |(?:sugar|cream)\ cone""",
    "soy": r"""(?:textured|texturi[sz]ed|hydroly[sz]ed|vegetable)\ (?:vegetable\ |plant\ )?protein
        |liquid\ amino|black\ bean\ sauce|glycine\ max""",
    "sesame": r"za\ atar|everything\ (?:bagel|seasoning)",
}
_PHRASE = re.compile("|".join(rf"\b({_PHRASES[allergen]})s?\b" for allergen in ALLERGENS), re.VERBOSE)
# Each pair turns a phrase that only sounds like an allergen into what it is.
_FALSE_FRIENDS = [
    (re.compile(pattern, re.VERBOSE), meaning)
    for pattern, meaning in (
        (r"\b(?:non\ ?dairy|dairy\ free)\ creamer", ""),
        (rf"\bgluten\ free\ (?:{_WHEAT_FOODS})s?\b", ""),
        (r"(?<!tamari\ )(?<!free\ )\bsoya?\ sauce", "shoyu"),
        (r"\bbean\ curd", "soy"),
        (r"\bswiss\ (?:chard|style\ muesli|water)", ""),
        (r"\bbread\ (?:and\ |n\ )?butter\ (?=pickle|chip)|\begg\ plant", ""),
        (r"\bcreamed\ honey|\bcream\ style\ corn", ""),
        (
            r"\boyster\ (?=cracker)|\b(?:pizza|pasta)\ (?=cheese|seasoning)|\bdo(?:ugh)?nut\ (?=shop|peach)",
            "",
        ),
        (r"\b(rice|corn)\ (?:cake|cracker|wafer)s?\b", r"\1"),
        (r"\b(?:pasta|spaghetti|pizza)\ sauce|\bcream\ soda|\bswedish\ fish|\bgoldfish", ""),
        (
            r"\b\w+\ free\b(?!\ (?:of|from|range|run))|\b(?:no|non)\ (?:dairy|gluten|milk|nuts?|eggs?|soy)\b",
            "",
        ),
        (rf"\b({_PLANTS})\ (?:milk|cream|creamer|creme|yogurt)s?\b(?!\ (?:choc|protein|solid|fat))", r"\1"),
        (rf"\b({_PLANTS}|cocoa|cacao|shea|apple|mango|seed|sunflower|sesame)\ butters?\b(?!\ toffee)", r"\1"),
        (rf"\b({_PLANTS}|{_OTHER_FLOURS})\ (?:flour|gluten|pasta|noodle|vermicelli)s?\b", r"\1"),
        (_TREE_NUTS, "treenut"),
        (r"\b(soy|corn|tiger|kola|cola|shea)\ nuts?\b", r"\1"),
        (r"\bcream\ of\ (?:tartar|coconut)|\bbutter\ (?:bean|lettuce)|\bmilk\ thistle", ""),
        (r"\bwater\ chestnut|\boyster\ mushroom|\bcrab\ apple", ""),
        (r"\bspaghetti\ squash|\bchar\ (?:broil|grill|siu)", ""),
        (r"\bshell\ fish", "shellfish"),
    )
]
# Labels run words together: "skimmilk", "soylecithin", "sablefish". And they misspell them.
_COMPOUNDS = [
    (re.compile(pattern), allergen)
    for pattern, allergen in (
        (rf"(?!(?:{_PLANTS}|flax|pea|plant)milk).*milk", "milk"),
        (".*cheese(?!cloth)|(?:ice|sour|sweet)cream|whey|casein|moz+arel+a|parm[ei][sg]", "milk"),
        ("(?:whole)?egg(?!plant)", "egg"),
        ("(?!shell|cray|craw|cuttle).*fish(?:es)?$|fish(?:cake|stick|meal|oil|ball)|anchov|codliver", "fish"),
        ("crab(?!apple)|shrimp|lobster", "shellfish"),
        (".*(?:almond|cashew|walnut|pecan|pistac|haz[el]+nut|macadam)", "tree nut"),
        (".*peanut", "peanut"),
        ("(?!buck).*wheat", "wheat"),
        ("soy", "soy"),
        (".*sesam", "sesame"),
    )
]
_SAID_AROUND_AN_ALLERGEN = ("no", "free", "allergy", "all", "and", "or", "seed", "seeds", "products")
_WORD = re.compile("[a-z]+")
_NOTHING: frozenset[str] = frozenset()


@lru_cache(8192)
def named_in(phrase: str) -> frozenset[str]:
    """The allergens in one folded phrase with no commas, such as "roasted cashew butter"."""
    words = _WORD.findall(phrase)
    phrase = " ".join(words)
    found = frozenset(ALLERGENS[(each.lastindex or 1) - 1] for each in _PHRASE.finditer(phrase))
    if not any(map(_meaning_of, words)):
        return found
    for pattern, meaning in _FALSE_FRIENDS:
        phrase = pattern.sub(meaning, phrase)
    return found.union(*map(_meaning_of, phrase.split()))


@lru_cache(32_768)
def _meaning_of(word: str) -> frozenset[str]:
    meaning = _MEANINGS.get(word, _NOTHING)
    within = [allergen for pattern, allergen in _COMPOUNDS if pattern.match(word)]
    # Most words mean nothing, and an empty set for each would take megabytes.
    return meaning.union(within) if within else meaning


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
        "Give anything else to set_household, as ingredients.",
        terminal="For anything else: steward grocery household --ingredient WORD",
        page="Add anything else under Household, as an ingredient.",
    )
    return StewardError(
        "VALIDATION_ERROR",
        f"{clip(wish, 40)!r} cannot be checked.",
        joined(f"Avoid any of: {', '.join(ALLERGENS)}.", otherwise),
        field="avoid",
    )
