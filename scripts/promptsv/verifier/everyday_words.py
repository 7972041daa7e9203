"""English words for prompts: familiar, no names, four phones or more, and no two alike."""

_WORDS = """
across adventure airplane airport almost alphabet always ancient ankle answer apple artist baby
backpack bacon balloon banana baseball bedroom begin behind believe between bicycle birthday biscuit
blanket blossom borrow bottle bread breakfast bridge brother brown building business busy butter
button cabbage calendar camel candy carrot celebrate cereal chapter cherry chicken children chimney
chocolate city classroom clever climbing clock cloud coconut coffee collect college comfortable
compass computer concert continue cookie cooking corner costume country cousin cream crocodile
cucumber culture dancing dangerous delicious dentist detail different dinner dinosaur discover
distance doctor dollar dolphin donkey dragon dress drink driver eagle elephant empty energy engine
enjoy envelope escape evening excellent exercise expensive explain factory famous farmer father
favorite finger finish fishing flower follow football forest forget forward freedom fresh friendly
fruit funny future garage garden garlic giant giraffe glass glove golden gorilla green guitar
hamburger hamster happy harbor healthy heavy helmet highway hockey holiday horse hospital hotel
hungry idea important insect inside island jacket journey jumping jungle kangaroo kitten ladder
language laughing lemon letter library lightning lion listen little lizard lobster lovely lucky
machine magazine magnet mango marble meadow measure medicine memory message metal middle midnight
mirror modern moment monkey morning mother mountain movie muffin museum mushroom music napkin
necklace neighbor never newspaper noodle notebook notice number ocean octopus office onion orange
outside oven package painting palace pancake panda pasta peacock peanut pencil penguin people pepper
perfect picnic picture pillow pilot pizza plant plastic playground pocket popcorn popular potato
practice prepare pretty problem program promise protect pudding pumpkin puppy purpose puzzle
question quickly quiet rabbit radio rainbow reading receive remember repeat restaurant result return
ribbon river salad salmon sandwich sausage school science scissors season service shadow shampoo
shopping shoulder signal silver simple singer sister sleepy slipper slowly smile snake soccer softly
sometimes speak special spider spinach spring squirrel stadium station stomach stone storm
strawberry street strong student subway sugar suitcase sunshine supper surprise sweater sweet
swimming table taxi teacher television temperature theater thirsty thunder tiger tiny together
tomato toothbrush tractor traffic train treasure triangle truck trumpet tunnel turtle umbrella
understand uniform upstairs useful vacation valley vanilla vegetable victory violin visit volcano
walking waterfall watermelon weather welcome whisper window winter without wonderful wooden yellow
yesterday yogurt zebra
"""
EVERYDAY_WORDS = tuple(_WORDS.split())
