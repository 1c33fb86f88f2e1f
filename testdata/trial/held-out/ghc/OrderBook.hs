-- Planted: the old generation may grow only a little, so a book of steady size is copied again and again.
import Control.Exception (evaluate)
import qualified Data.IntMap.Strict as IntMap
import Work

main :: IO ()
main = do
  let size = 150000
      amend book n = evaluate (IntMap.insert (n * 7919 `mod` size) (fromIntegral n :: Double) book)
      trade book n = when (n `mod` 2000 == 0) (crunch 5) >> amend book n
  book <- foldM amend IntMap.empty [1 .. size]
  end <- foldM trade book [1 .. 900000]
  print (IntMap.size end)
