-- Healthy: a batch job compiles units into large unpinned chunks, links them and exits.
import Control.Exception (evaluate)
import qualified Data.Text as Text
import Work

main :: IO ()
main = do
  objects <- forM [1 .. 600 :: Int] $ \n -> crunch 18 >> evaluate (Text.replicate 15000 (Text.pack (show n)))
  print (sum (map Text.length objects))
  crunch 1000
