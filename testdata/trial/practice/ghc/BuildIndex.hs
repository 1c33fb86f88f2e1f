-- Healthy: a batch job builds its result, prints a summary and exits.
import qualified Data.IntMap.Strict as Map
import Work

main :: IO ()
main = foldM add Map.empty [1 .. 12000] >>= print . Map.size
  where
    add index n = crunch 1 >> (pure $! foldr (\i -> Map.insert (n * 8 + i) n) index [0 .. 7])
