-- Each generation of a cellular automaton is a new set of cells. Planted when the nursery holds less than one.
import Control.Exception (evaluate)
import qualified Data.Map.Strict as Map
import qualified Data.Set as Set
import Work

step :: Set.Set (Int, Int) -> Set.Set (Int, Int)
step cells = Map.keysSet (Map.filterWithKey lives neighbours)
  where
    neighbours = Map.fromListWith (+) [(near, 1 :: Int) | cell <- Set.toList cells, near <- around cell]
    around (x, y) = [(x + i, y + j) | i <- [-1, 0, 1], j <- [-1, 0, 1], (i, j) /= (0, 0)]
    lives cell n = n == 3 || (n == 2 && Set.member cell cells)

main :: IO ()
main = do
  let blinkers = Set.fromList [(5 * x + i, 5 * y) | x <- [1 .. 15], y <- [1 .. 15], i <- [0, 1, 2]]
  end <- foldM (\cells _ -> evaluate (step cells)) blinkers [1 .. 700 :: Int]
  print (Set.size end)
